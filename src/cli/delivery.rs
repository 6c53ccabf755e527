//! Waits for Honcho to take what is queued, and says what it has not taken.

use std::time::Duration;

use indicatif::ProgressBar;
use serde::Serialize;
use tokio::time::{sleep, timeout};

use super::{Exit, Result, output};
use crate::context::Channel;
use crate::memory::Memory;
use crate::redact::Redacted;
use crate::store::outbox::{self, Backlog};
use crate::text::{count, sentence};
use crate::view::report::{Row, Tone};

const PROGRESS_EVERY: Duration = Duration::from_millis(300);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    #[serde(flatten)]
    pub queue: Backlog,
    /// Why something is still waiting.
    pub reason: Option<String>,
}

pub async fn backlog(memory: &Memory) -> Result<Backlog> {
    let destination = memory.context.destination.clone();
    Ok(memory.context.store().read(move |db| outbox::backlog(db, &destination)).await?)
}

/// Returns early once all is sent or delivery is failing. Leaving mid-request is safe, as any kill is.
pub async fn wait(memory: &Memory, limit: Duration) -> Result<Outcome> {
    let (context, bar) = (&*memory.context, ProgressBar::new_spinner());
    let show_progress = async {
        loop {
            sleep(PROGRESS_EVERY).await;
            if let Ok(queue) = backlog(memory).await {
                bar.set_message(format!("Sending to Honcho: {} left", queue.waiting));
                bar.tick();
            }
        }
    };
    let in_time = tokio::select! {
        flushed = timeout(limit, memory.sender.flush()) => flushed.is_ok(),
        () = show_progress => false,
    };
    bar.finish_and_clear();
    // Through the writer, so that what the sender has just handed it is counted.
    let destination = context.destination.clone();
    let read = context.store().write(move |db| {
        Ok((outbox::backlog(db, &destination)?, destination.trouble(db)?, destination.quiet_until(db)?))
    });
    let (queue, trouble, quiet_until): (Backlog, Option<Redacted>, i64) = read.await?;
    let is_down =
        [Channel::Messages, Channel::Conclusions, Channel::Marks].into_iter().any(|one| context.is_down(one));
    let reason = (queue.waiting > 0).then(|| match trouble {
        Some(trouble) if is_down => output::for_shell(&trouble),
        _ if in_time => {
            "the settings keep it here (enabled, saveMessages, saveToolUse or excludePaths)".into()
        }
        _ if quiet_until > crate::clock::now() => "Honcho has asked for a pause".into(),
        _ => format!("Honcho had not confirmed it after {} s", limit.as_secs()),
    });
    Ok(Outcome { queue, reason })
}

impl Outcome {
    pub fn exit(&self) -> Exit {
        let Backlog { waiting, held, set_aside, .. } = self.queue;
        if waiting + held + set_aside == 0 { Exit::Done } else { Exit::Waiting }
    }

    /// The reason, and what happens next.
    pub fn explanation(&self) -> String {
        let reason = self.reason.as_ref().map(sentence).unwrap_or_default();
        format!(
            "{reason} It is kept here, and goes once it can: while OpenCode runs, or with `opencode-honcho flush`."
        )
    }

    pub fn waiting_row(&self) -> Option<Row> {
        let waiting = count(self.queue.waiting as usize, "item");
        (self.queue.waiting > 0)
            .then(|| Row::new("Waiting", format!("{waiting}. {}", self.explanation())).tone(Tone::Warning))
    }
}
