//! Counts the variants that warpsmith compiles or takes from its cache, by the lines that it logs.

use crate::Result;
use std::sync::atomic::{AtomicUsize, Ordering};

struct Counter(AtomicUsize);

static COUNTER: Counter = Counter(AtomicUsize::new(0));

impl log::Log for Counter {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        let line = record.args().to_string();
        self.0.fetch_add((line.starts_with("compiled") || line.starts_with("cache hit")).into(), Ordering::Relaxed);
    }

    fn flush(&self) {}
}

/// How many variants `launches` need that no earlier launch did.
pub fn needed_by(launches: impl FnOnce() -> Result<()>) -> Result<usize> {
    // Only the first call installs the logger.
    let _ = log::set_logger(&COUNTER);
    log::set_max_level(log::LevelFilter::Debug);
    launches()?;
    log::set_max_level(log::LevelFilter::Off);
    Ok(COUNTER.0.swap(0, Ordering::Relaxed))
}
