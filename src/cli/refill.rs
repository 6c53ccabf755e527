//! The step that `import --refill` takes first.

use std::time::Duration;

use serde::Serialize;

use super::{Invocation, Result, delivery};
use crate::import::refill::{Lacking, Refill};
use crate::text::count;
use crate::view::report::{Row, Section, Tone};

#[derive(Serialize)]
pub struct Outcome {
    #[serde(flatten)]
    lacking: Lacking,
    /// `None` for a dry run.
    queue: Option<delivery::Outcome>,
}

pub async fn run(invocation: &Invocation, sends: bool) -> Result<Outcome> {
    let memory = invocation.memory()?;
    let lacking = Refill::new(&memory.context).await?.run(sends).await?;
    let queue = if sends { Some(delivery::wait(&memory, Duration::MAX).await?) } else { None };
    Ok(Outcome { lacking, queue })
}

impl Outcome {
    pub fn is_waiting(&self) -> bool {
        self.queue.as_ref().is_some_and(|outcome| outcome.queue.waiting > 0)
    }

    pub fn section(&self) -> Section {
        let Lacking { messages, conclusions, without_text } = self.lacking;
        let lost = format!("{} and {}", count(messages, "message"), count(conclusions, "conclusion"));
        let mut rows = vec![match &self.queue {
            _ if messages + conclusions + without_text == 0 => {
                Row::note("Honcho has all that was sent to it.")
            }
            Some(_) if !self.is_waiting() => Row::note(format!("Sent {lost} again.")).tone(Tone::Good),
            _ => Row::note(format!("Honcho lacks {lost} that it was sent before.")),
        }];
        rows.extend(self.queue.as_ref().and_then(delivery::Outcome::waiting_row));
        rows.extend((without_text > 0).then(|| {
            let more = count(without_text, "more message");
            Row::note(format!(
                "It lacks {more} with no text here. After the refill, an import of your history sends those."
            ))
        }));
        Section::new("Refill", rows)
    }
}
