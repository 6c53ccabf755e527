//! The only module that knows JavaScript.

use napi_derive::napi;

/// The version that this addon was built as, which the loader checks.
#[napi]
pub fn version() -> &'static str {
    env!("CARGO_PKG_VERSION")
}
