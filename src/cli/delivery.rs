//! Waits for Honcho to take what is queued, and says what it has not taken.

use std::time::Duration;

use indicatif::ProgressBar;
use serde::Serialize;
use tokio::time::{sleep, timeout};

use super::{Exit, Result, output};
use crate::control::report::{Row, Tone, count, sentence};
use crate::memory::Memory;
use crate::redact::Redacted;
use crate::scope::Channel;
use crate::store::outbox::{self, Backlog};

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
    let wall = memory.scope.wall.clone();
    Ok(memory.scope.store().read(move |db| outbox::backlog(db, wall.find(db)?)).await?)
}

/// Returns early once all is sent or delivery is failing. Leaving mid-request is safe, as any kill is.
pub async fn wait(memory: &Memory, limit: Duration) -> Result<Outcome> {
    let (scope, bar) = (&*memory.scope, ProgressBar::new_spinner());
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
    let wall = scope.wall.clone();
    let read = scope.store().write(move |db| {
        Ok((outbox::backlog(db, wall.find(db)?)?, wall.trouble(db)?, wall.quiet_until(db)?))
    });
    let (queue, trouble, quiet_until): (Backlog, Option<Redacted>, i64) = read.await?;
    let is_down = scope.is_down(Channel::Messages) || scope.is_down(Channel::Conclusions);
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

    pub fn rows(&self) -> Vec<Row> {
        let Backlog { waiting, held, set_aside, .. } = self.queue;
        let refused = "Refused by Honcho. `opencode-honcho flush --retry` tries again.";
        let elsewhere = "Queued under earlier settings. `opencode-honcho flush --here` sends all but excluded \
                         projects to today's destination.";
        let kinds = [
            ("Waiting", waiting, &*self.explanation()),
            ("Set aside", set_aside, refused),
            ("Held", held, elsewhere),
        ];
        let row = |(label, number, text): &(&str, u32, &str)| {
            (*number > 0).then(|| {
                Row::new(label, format!("{}. {text}", count(*number as usize, "item"))).tone(Tone::Warning)
            })
        };
        kinds.iter().filter_map(row).collect()
    }
}
