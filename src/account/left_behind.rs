//! The memory that a change of server, workspace or name has left with the earlier account.

use std::time::Duration;

use tokio::time::Instant;

use super::{Level, Outcome};
use crate::context::ContextLoader;
use crate::memory::{Memory, Result};
use crate::store::reroute::Extent;
use crate::text::{count, printable};

/// How long another process may go on sending to the earlier account.
const SENDERS_WAIT: Duration = Duration::from_secs(10);

/// The account in use, to be asked about after a change. `None` if it has no memory here.
pub async fn account(loader: &ContextLoader) -> Option<i64> {
    let context = loader.load().ok().filter(|context| context.store().path().exists())?;
    let destination = context.destination.clone();
    context.store().read(move |db| destination.find(db)).await.ok()
}

/// What `earlier` still has on this machine, in a sentence.
pub async fn describe(memory: &Memory, earlier: i64) -> Result<Option<String>> {
    let left = memory.held(Extent::All).await?.into_iter().find(|held| held.destination == earlier);
    Ok(left.map(|left| {
        let (items, endpoint) = (count(left.count as usize, "item"), memory.context.redactor.text(&left.endpoint));
        printable(&format!(
            "This machine remembers {items} as {} in the workspace {} at {endpoint}, which the new settings do not see.",
            left.user_peer, left.workspace
        ))
    }))
}

pub async fn bring(memory: &Memory, earlier: i64) -> Result<Outcome> {
    let moved = memory.reroute(Extent::All, Some(earlier), Instant::now() + SENDERS_WAIT).await?;
    memory.sender.release().await;
    let done = format!(
        "Brought {} along. Recall has them now, and /honcho:import sends them.",
        count(moved, "item")
    );
    Ok(match describe(memory, earlier).await? {
        None => Outcome::done(&done),
        Some(_) => Outcome::new(
            Level::Warning,
            &format!("{done} What is excluded stayed, as does all that another OpenCode is sending."),
        ),
    })
}
