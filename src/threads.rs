//! Long work must not hold up the thread that serves every project's hooks.

/// Less text than this is quicker to scan than to hand to another thread.
pub const QUICK_SCAN_BYTES: usize = 8 << 10;

pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}

/// Runs `scan` over `bytes` of text. If that is much, another thread serves the other hooks meanwhile.
pub fn scanning<T>(bytes: usize, scan: impl FnOnce() -> T) -> T {
    if bytes < QUICK_SCAN_BYTES { scan() } else { tokio::task::block_in_place(scan) }
}
