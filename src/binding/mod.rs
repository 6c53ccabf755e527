//! The only module that knows JavaScript. It converts, calls and converts back.
#![allow(clippy::needless_pass_by_value, reason = "napi takes its arguments by value")]

pub mod cli;
mod engine;
pub mod import;
mod runtime;
mod tui_api;
mod types;

use napi_derive::napi;

/// The version that this addon was built as, which the loader checks.
#[napi(catch_unwind)]
pub fn version() -> &'static str {
    env!("CARGO_PKG_VERSION")
}

/// For a prompt that is one of our slash commands with an argument, the text to send instead.
#[napi(catch_unwind)]
pub fn stray_command(prompt: String) -> Option<String> {
    crate::capture::text::stray_command(&prompt)
}

/// Applies the built-in redaction rules. The benchmark measures them through this.
#[napi(catch_unwind)]
pub fn redact(text: String) -> String {
    crate::redact::Redactor::default().text(&text).into_string()
}
