//! The command line's one export.

use std::collections::HashMap;

use napi::bindgen_prelude::Object;
use napi::{Env, Result};
use napi_derive::napi;
use tokio::runtime::Handle;

use super::runtime::{chore, silence_panics};
use crate::cli;
use crate::config::Environment;

/// Runs `opencode-honcho` on this process's standard streams, and gives its exit code.
/// `argv` leaves out the runtime and the script.
#[napi(catch_unwind, ts_return_type = "Promise<number>")]
pub fn run_cli(js: &Env, argv: Vec<String>, env: HashMap<String, String>) -> Result<Object<'_>> {
    silence_panics();
    chore(js, async move {
        // A thread of its own, since prompts and pipes block.
        let command = move || Handle::current().block_on(cli::run(argv, Environment::new(env)));
        match tokio::task::spawn_blocking(command).await {
            Ok(exit) => exit as u32,
            Err(error) => std::panic::resume_unwind(error.into_panic()),
        }
    })
}
