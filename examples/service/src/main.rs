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
//! Ctrl-C saves the filter for the next start. After a crash it is rebuilt from the store.

mod metrics;
mod store;

use std::io::{self, ErrorKind};
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::get;
use clap::Parser;
use tokio::net::TcpListener;

use store::Store;

/// Serves numbered items on 127.0.0.1, with a cuckoo filter as a negative cache.
#[derive(Parser)]
struct Options {
    /// Where the items and the saved filter are kept
    folder: PathBuf,
    /// The port to listen on; 0 picks a free one
    #[arg(long, default_value_t = 0)]
    port: u16,
}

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
    let served = serve(Arc::clone(&store), options.port);
    // The runtime has gone, and with it any write whose client had hung up.
    let store = Arc::into_inner(store).expect("only the runtime shared the store");
    served.and(store.close())
}

#[tokio::main]
async fn serve(store: Arc<Store>, port: u16) -> io::Result<()> {
    let routes = Router::new()
        .route("/items/{id}", get(read).put(create).delete(delete))
        .route("/metrics", get(metrics::scrape))
        .with_state(store);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
    println!("listening on http://{}", listener.local_addr()?);
    axum::serve(listener, routes)
        .with_graceful_shutdown(async {
            tokio::signal::ctrl_c().await.expect("cannot watch Ctrl-C");
        })
        .await
}

async fn read(State(store): State<Arc<Store>>, Path(id): Path<u64>) -> Reply<Vec<u8>> {
    // A look-up never blocks, so it can run on the async thread.
    if !store.may_hold(id) {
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
