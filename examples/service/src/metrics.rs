//! The filter's statistics in Prometheus's text format.

use std::fmt::Display;
use std::sync::Arc;

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;

use crate::store::Store;

pub async fn scrape(State(store): State<Arc<Store>>) -> impl IntoResponse {
    // `stats` takes no lock and does not scan the table, so every scrape can afford it.
    let stats = store.ids().stats();
    let page = [
        gauge("filter_keys", stats.len),
        gauge("filter_stashed_keys", stats.stashed_keys),
        gauge("filter_capacity", stats.capacity),
        gauge("filter_memory_bytes", stats.memory_bytes),
        gauge("filter_load_ratio", stats.load_factor),
        gauge("filter_false_positive_ratio", stats.false_positive_rate),
        counter("filter_kicks_total", stats.kicks),
        counter("filter_resizes_total", stats.resizes),
        counter("filter_failed_inserts_total", stats.failed_inserts.total()),
        counter("filter_saves_total", store.ids().saves()),
        counter("store_reads_total", store.disk_reads()),
    ];
    ([(CONTENT_TYPE, "text/plain; version=0.0.4")], page.concat())
}

fn gauge(name: &str, value: impl Display) -> String {
    format!("# TYPE {name} gauge\n{name} {value}\n")
}

fn counter(name: &str, value: u64) -> String {
    format!("# TYPE {name} counter\n{name} {value}\n")
}
