//! Finds the one message that always fails, so that it can be set aside while the rest go on.
//!
//! Honcho's 500, or a proxy's refusal, looks the same for a bad message and for an outage. So a
//! failure counts against a message only if another write works just after it. The counts are
//! stored, since a process may not live long enough to see this through.

use std::time::Duration;

use super::lane::{Delivery, Trouble};
use super::sessions::Sessions;
use crate::honcho::HonchoError;
use crate::identity::Id;
use crate::notices::Level;
use crate::store::outbox::{self, Outgoing, Table};

/// Failures that are put down to bad luck.
const EXCUSED: u32 = 2;
/// Failures that a lone message must draw, with a growing wait between them, to be set aside.
const STRIKES: u32 = 5;
/// The same for outright refusals. One is too few, since an outage may have ended just after it.
const REFUSALS: u32 = 2;

/// How much of `batch` to send: all of it, or half of the messages that last failed together.
pub fn narrowed(batch: &[Outgoing]) -> usize {
    match batch.first() {
        Some(head) if head.failures > EXCUSED => {
            (batch.iter().take_while(|message| message.failures == head.failures).count() / 2).max(1)
        }
        _ => batch.len(),
    }
}

/// Records a batch's failure, and returns how long to leave its session alone.
pub async fn judge(
    to: &Delivery<'_>,
    sessions: &Sessions,
    session: &Id,
    batch: &[Outgoing],
    error: HonchoError,
) -> Result<Duration, Trouble> {
    let head = &batch[0];
    let refused = matches!(error, HonchoError::Refused { .. });
    if !(refused || error == HonchoError::Failed || error.may_have_landed()) || error.retry_after().is_some()
    {
        return Err(error.into());
    }
    let failures = head.failures.max(if refused { EXCUSED } else { 0 }) + 1;
    if failures > EXCUSED && !(refused && batch.len() > 1) {
        sessions.check_writes_work(to).await?;
    }
    let (ids, id, strikes): (Vec<_>, _, _) =
        (batch.iter().map(|message| message.id).collect(), head.id, head.strikes + 1);
    to.write(move |db| outbox::set_failures(db, &ids, failures)).await?;
    if failures <= EXCUSED {
        return Err(error.into());
    }
    if batch.len() > 1 {
        return Ok(Duration::ZERO);
    }
    if strikes < if refused { REFUSALS } else { STRIKES } {
        to.write(move |db| outbox::set_strikes(db, id, strikes)).await?;
        return Ok(if refused { Duration::ZERO } else { sessions.pause(to, session, &error).1 });
    }
    let cause = to.context.redactor.text(&error.to_string());
    to.write(move |db| outbox::set_strikes(db, id, 0).and(Table::Messages.set_aside(db, id, &cause))).await?;
    to.advance();
    let message = format!(
        "One message was set aside: {error}. It is kept here and the rest go on; \
         `opencode-honcho flush --retry` tries it again."
    );
    to.context.notices().tell(Level::Warning, &message);
    Ok(Duration::ZERO)
}
