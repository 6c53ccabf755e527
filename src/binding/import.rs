//! Node owns the process's signals, so Ctrl-C reaches the command line's import through here.

use napi_derive::napi;

/// Cancels the upload of `opencode-honcho import`, and says whether there was one.
#[napi(catch_unwind)]
pub fn interrupt_import() -> bool {
    crate::cli::import::interrupt()
}
