//! Attempts whose outcome is not known, and when a look-up that finds nothing can be believed.
//! All times are by [`clock::steady`], since a step of the date would cut a wait short.

use std::time::Duration;

use super::lane::{Delivery, Trouble};
use super::traces::Trace;
use crate::clock;
use crate::fact::Attempt;
use crate::honcho::HonchoError;
use crate::store::outbox::Table;
use crate::timings::Timings;

/// Only the lock's holder asks, so an attempt with no recorded end belongs to a process that has
/// died. Its connection ended by now, and no later than the request's own time limit.
fn settles_at(attempt: Attempt, timings: &Timings, now: i64) -> i64 {
    let latest = now + clock::millis(timings.settle);
    match attempt.settles_at {
        // The machine may have been restarted since.
        Some(time) => time.min(latest),
        None => latest.min(attempt.began_at + clock::millis(timings.request + timings.settle)),
    }
}

/// A row's last attempt. If `trace` knows of one that the store has lost, it counts as made just now.
pub async fn latest(
    to: &Delivery<'_>,
    table: Table,
    (id, recorded): (i64, Option<Attempt>),
    trace: &Trace,
) -> Result<Option<Attempt>, Trouble> {
    if trace.began_at().is_none_or(|time| recorded.is_some_and(|attempt| attempt.began_at == time)) {
        return Ok(recorded);
    }
    let began_at = clock::steady();
    trace.leave(began_at);
    to.write(move |db| table.begin_attempt(db, &[id], began_at)).await?;
    Ok(Some(Attempt { began_at, settles_at: None }))
}

/// How long until a look-up of these rows is conclusive.
pub async fn time_in_doubt(
    to: &Delivery<'_>,
    table: Table,
    attempts: Vec<(i64, Attempt)>,
) -> Result<Duration, Trouble> {
    let now = clock::steady();
    let time = attempts
        .iter()
        .map(|(_, attempt)| settles_at(*attempt, &to.context.services.timings, now))
        .max()
        .unwrap_or(0);
    if time > now
        && attempts.iter().any(|(_, attempt)| attempt.settles_at.is_none_or(|recorded| recorded > time))
    {
        let ids: Vec<_> = attempts.iter().map(|(id, _)| *id).collect();
        to.write(move |db| table.settle_at(db, &ids, time)).await?;
    }
    Ok(Duration::from_millis(u64::try_from(time - now).unwrap_or(0)))
}

/// Marks the rows, and only then sends them. `None` if one was withdrawn meanwhile, or the settings changed.
pub async fn attempt<T>(
    to: &Delivery<'_>,
    table: Table,
    ids: &[i64],
    trace: &Trace,
    request: impl Future<Output = Result<T, HonchoError>>,
) -> Result<Option<Result<T, HonchoError>>, Trouble> {
    let (marked, ids) = (ids.to_vec(), ids.to_vec());
    let now = clock::steady();
    if !to.write_synced(move |db| table.begin_attempt(db, &marked, now)).await? {
        return Ok(None);
    }
    trace.leave(now);
    // Setting up may have taken seconds, and the request is worded by the settings from before that.
    if !to.context.is_current() {
        trace.remove();
        to.write(move |db| table.settle_at(db, &ids, 0)).await?;
        return Ok(None);
    }
    let outcome = request.await;
    if !outcome.as_ref().is_err_and(HonchoError::may_have_landed) {
        trace.remove();
    }
    if let Err(error) = &outcome {
        let time = if error.may_have_landed() {
            clock::steady() + clock::millis(to.context.services.timings.settle)
        } else {
            0
        };
        to.write(move |db| table.settle_at(db, &ids, time)).await?;
    }
    Ok(Some(outcome))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_miss_is_believed_only_after_the_connection_must_have_ended() {
        let now = 1_000_000;
        for (began_at, recorded, expected) in [
            (now - 10, None, now + 15_000),
            (now - 70_000, None, now + 5_000),
            (now - 500_000, None, now - 425_000),
            (now - 10, Some(0), 0),
            (now - 10, Some(now + 3_600_000), now + 15_000),
        ] {
            assert_eq!(
                settles_at(Attempt { began_at, settles_at: recorded }, &Timings::scaled(1.0), now),
                expected
            );
        }
    }
}
