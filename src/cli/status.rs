//! `status`.

use serde_json::json;

use super::{Exit, Invocation, Result, output};
use crate::view::status::Status;
use crate::view::status_report;

pub async fn run(invocation: &Invocation) -> Result {
    let memory = invocation.memory()?;
    let status = Status::with_honcho(&memory).await;
    let exit = match () {
        () if status.off.is_some() => Exit::Settings,
        () if status.store_error.is_some() => Exit::Failed,
        () => status.live.as_ref().and_then(|live| live.error.as_ref()).map_or(Exit::Done, Exit::from),
    };
    let mut value = json!(status);
    value["ok"] = (exit == Exit::Done).into();

    let mut report = status_report::describe(&memory, &status);
    output::reword_for_shell(&mut report);
    invocation.out.result(&value, &report)?;
    Ok(exit)
}
