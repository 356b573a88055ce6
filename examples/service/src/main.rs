//! An HTTP service whose filter answers for missing items, so that the store is not asked.
//!
//! ```text
//! cargo run -p service -- data --port 8080
//! curl -X PUT -d hello 127.0.0.1:8080/items/7
//! curl 127.0.0.1:8080/items/7
//! curl -X DELETE 127.0.0.1:8080/items/7
//! curl 127.0.0.1:8080/metrics
//! ```
//!
//! The filter is saved every few seconds while requests go on, and each change in between is
//! logged, so even a crash needs no scan of the store. Ctrl-C or SIGTERM lets the requests in
//! flight finish, and saves once more.

mod folder;
mod journal;
mod metrics;
mod store;

use std::io::{self, ErrorKind};
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::get;
use clap::Parser;
use tokio::net::TcpListener;
use tokio::sync::oneshot;

use store::Store;

/// Serves numbered items on 127.0.0.1, with a cuckoo filter as a negative cache.
#[derive(Parser)]
struct Options {
    /// Where the items and the saved filter are kept
    folder: PathBuf,
    /// The port to listen on; 0 picks a free one
    #[arg(long, default_value_t = 0)]
    port: u16,
    /// The pause between two saves of the filter, such as 500ms or 2min
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = pause)]
    save_every: Duration,
}

fn pause(text: &str) -> Result<Duration, String> {
    match humantime::parse_duration(text) {
        Ok(Duration::ZERO) => Err("it must be above zero".into()),
        parsed => parsed.map_err(|error| error.to_string()),
    }
}

/// How long a shutdown waits for clients that are in the middle of a request.
const GRACE: Duration = Duration::from_secs(5);

type Reply<T> = Result<T, (StatusCode, String)>;

fn main() -> ExitCode {
    if let Err(error) = run(&Options::parse()) {
        eprintln!("service: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run(options: &Options) -> io::Result<()> {
    let store = Arc::new(Store::open(&options.folder)?);
    let served = thread::scope(|scope| {
        // The saver stops when this sender is dropped.
        let (_running, stopped) = mpsc::channel::<()>();
        let store = &store;
        scope.spawn(move || {
            while stopped.recv_timeout(options.save_every) == Err(RecvTimeoutError::Timeout) {
                // The old file and its log are still right, so the service can go on.
                if let Err(error) = store.save_filter() {
                    eprintln!("service: cannot save the filter: {error}");
                }
            }
        });
        serve(Arc::clone(store), options.port)
    });
    // The runtime has gone, and with it any write whose client had hung up.
    served.and(store.save_filter())?;
    println!("saved the filter, and stopped");
    Ok(())
}

#[tokio::main]
async fn serve(store: Arc<Store>, port: u16) -> io::Result<()> {
    let routes = Router::new()
        .route("/items/{id}", get(read).put(create).delete(delete))
        .route("/metrics", get(metrics::scrape))
        .with_state(store);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
    let stop_signal = watch_stop_signals()?;
    println!("listening on http://{}", listener.local_addr()?);

    let (stop, stopping) = oneshot::channel::<()>();
    let server = axum::serve(listener, routes).with_graceful_shutdown(async {
        stopping.await.ok();
    });
    let server = tokio::spawn(server.into_future());
    stop_signal.await;
    drop(stop);
    match tokio::time::timeout(GRACE, server).await {
        Ok(joined) => joined?,
        Err(_) => {
            eprintln!("service: gave up on clients that were still sending");
            Ok(())
        }
    }
}

/// Catches the signals from now on. The future ends at the first.
#[cfg(unix)]
fn watch_stop_signals() -> io::Result<impl Future> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn watch_stop_signals() -> io::Result<impl Future> {
    Ok(tokio::signal::ctrl_c())
}

async fn read(State(store): State<Arc<Store>>, Path(id): Path<u64>) -> Reply<Vec<u8>> {
    // A look-up never blocks, so it can run on the async thread.
    if !store.ids().contains(id) {
        return Err(failure(ErrorKind::NotFound.into()));
    }
    on_disk(move || store.read(id)).await
}

async fn create(State(store): State<Arc<Store>>, Path(id): Path<u64>, item: Bytes) -> Reply<()> {
    on_disk(move || store.create(id, &item)).await
}

async fn delete(State(store): State<Arc<Store>>, Path(id): Path<u64>) -> Reply<()> {
    on_disk(move || store.delete(id)).await
}

async fn on_disk<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> Reply<T> {
    let outcome = tokio::task::spawn_blocking(work).await;
    outcome.map_err(io::Error::from).flatten().map_err(failure)
}

fn failure(error: io::Error) -> (StatusCode, String) {
    match error.kind() {
        ErrorKind::NotFound => (StatusCode::NOT_FOUND, "no such item\n".into()),
        ErrorKind::AlreadyExists => (StatusCode::CONFLICT, "the item exists\n".into()),
        _ => (StatusCode::INTERNAL_SERVER_ERROR, format!("{error}\n")),
    }
}
