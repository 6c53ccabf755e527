//! The loop that every kind of delivery shares: take the lock, do what is due, then wait or back off.

use std::fs::{File, TryLockError};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::{FutureExt, StreamExt, stream};
use rusqlite::Connection;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use super::traces::Trace;
use crate::context::consent::{self, Use};
use crate::context::{Channel, ContextLoader, ProjectContext};
use crate::honcho::{Honcho, HonchoError, MAX_RETRY_AFTER};
use crate::notices::Topic;
use crate::store::{Store, StoreError, StoreFile};
use crate::{clock, private_files};

/// Honcho gains little from more writers than this.
const SIDE_BY_SIDE: usize = 4;
const LOCK_RETRY: Duration = Duration::from_millis(100);

#[derive(Debug, thiserror::Error)]
pub enum Trouble {
    #[error(transparent)]
    Honcho(#[from] HonchoError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("the local store was replaced")]
    Replaced,
}

/// What one piece of work has to deliver with.
pub struct Delivery<'a> {
    pub context: &'a ProjectContext,
    pub honcho: &'a Honcho,
    progress: &'a AtomicUsize,
    /// Where the work was read from.
    file: StoreFile,
}

impl Delivery<'_> {
    /// Records something about rows that were read earlier.
    pub async fn write<T: Send + 'static>(
        &self,
        work: impl Fn(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Trouble> {
        self.context.store().write(self.file.confine(work)).await?.ok_or(Trouble::Replaced)
    }

    pub async fn write_synced<T: Send + 'static>(
        &self,
        work: impl Fn(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Trouble> {
        self.context.store().write_synced(self.file.confine(work)).await?.ok_or(Trouble::Replaced)
    }

    pub fn trace(&self, row: &str) -> Trace {
        Trace::of(self.context.store().path(), row)
    }

    /// Something has left the queue, which shows that Honcho is taking writes.
    pub fn advance(&self) {
        self.progress.fetch_add(1, Ordering::Relaxed);
    }
}

pub trait Lane: Send + Sync + 'static {
    type Work: Send;
    const NAME: &'static str;
    const CHANNEL: Channel;

    fn due(
        &self,
        context: &ProjectContext,
        destination: i64,
    ) -> impl Future<Output = Result<Vec<Self::Work>, Trouble>> + Send;

    /// Returns how long to wait before what is left of `work` is worth another look.
    fn perform(
        &self,
        to: &Delivery,
        work: Self::Work,
    ) -> impl Future<Output = Result<Duration, Trouble>> + Send;
}

/// The destination's id, and the time before which Honcho wants no request.
pub async fn destination_of(context: &ProjectContext) -> Result<(i64, i64), StoreError> {
    let destination = context.destination.clone();
    context.store().read(move |db| Ok((destination.find(db)?, destination.quiet_until(db)?))).await
}

/// The right to send in one lane to one destination. `None` while another has it.
pub fn try_lock(store: &Store, lane: &str, destination: i64) -> Result<Option<File>, StoreError> {
    let path = store.path().with_file_name(format!("{lane}-{destination}.lock"));
    let unusable =
        |error: std::io::Error| StoreError::Unusable { path: path.clone(), cause: error.to_string() };
    let lock = private_files::open(&path).map_err(unusable)?;
    match lock.try_lock() {
        Ok(()) => Ok(Some(lock)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(unusable(error)),
    }
}

pub async fn run<L: Lane>(
    lane: Arc<L>,
    loader: Arc<ContextLoader>,
    wake: Arc<Notify>,
    stop: CancellationToken,
) {
    let mut failures = 0;
    let mut locked_out_since = None;
    loop {
        let Ok(context) = loader.load() else {
            wake.notified().await;
            continue;
        };
        let progress = AtomicUsize::new(0);
        let outcome = AssertUnwindSafe(pass(&*lane, &context, &progress)).catch_unwind().await;
        if progress.into_inner() > 0 {
            failures = 0;
            context.report_success(L::CHANNEL);
        }
        locked_out_since = matches!(outcome, Ok(Ok(Some(LOCK_RETRY))))
            .then(|| locked_out_since.unwrap_or_else(Instant::now));
        if locked_out_since
            .is_some_and(|since: Instant| since.elapsed() > context.services.timings.request * 5)
        {
            let message = "Messages are waiting for another OpenCode, which has been sending for minutes. If one is \
                           suspended, resume or quit it.";
            context.notices().raise(Topic::Session, message);
        }
        match outcome.unwrap_or_else(|_| Err(StoreError::Fault("the sender panicked".into()).into())) {
            Ok(None) => {
                failures = 0;
                // With memory off nothing is due either, which is no recovery.
                if consent::anywhere(&context.settings, Use::Save).is_ok() {
                    context.report_idle(L::CHANNEL);
                }
                wake.notified().await;
            }
            Ok(Some(Duration::ZERO)) | Err(Trouble::Replaced) => {}
            // The process is ending.
            Err(Trouble::Store(StoreError::Closed)) if stop.is_cancelled() => return,
            Ok(Some(wait)) => tokio::select! {
                () = sleep(wait) => {}
                () = wake.notified() => {}
            },
            Err(trouble) => {
                failures += 1;
                report::<L>(&context, &trouble, failures);
                back_off(&context, &loader, &wake, failures).await;
            }
        }
    }
}

/// Returns when to look again, or `None` if nothing is due.
async fn pass<L: Lane>(
    lane: &L,
    context: &ProjectContext,
    progress: &AtomicUsize,
) -> Result<Option<Duration>, Trouble> {
    let Some(honcho) = &context.honcho else { return Ok(None) };
    let (destination, quiet_until) = destination_of(context).await?;
    if lane.due(context, destination).await?.is_empty() {
        return Ok(None);
    }
    // A longer pause was never asked for: the clock has been set back.
    if let Some(pause) =
        Some(clock::until(quiet_until)).filter(|left| !left.is_zero() && *left <= MAX_RETRY_AFTER)
    {
        return Ok(Some(pause));
    }
    let Some(_lock) = try_lock(context.store(), L::NAME, destination)? else { return Ok(Some(LOCK_RETRY)) };
    let delivery = Delivery { context, honcho, progress, file: context.store().file() };
    let failed = AtomicUsize::new(0);
    // Read again: the lock's last holder may have done some of it. Work that has begun is never
    // abandoned for another's failure, since that would leave its outcome unknown.
    let outcomes: Vec<_> = stream::iter(lane.due(context, destination).await?)
        .take_while(|_| std::future::ready(failed.load(Ordering::Relaxed) == 0))
        .map(|work| async {
            let outcome = lane.perform(&delivery, work).await;
            failed.fetch_add(usize::from(outcome.is_err()), Ordering::Relaxed);
            if let Some(wait) = outcome.as_ref().err().and_then(Trouble::retry_after) {
                let (destination, time) = (context.destination.clone(), clock::now() + clock::millis(wait));
                context.store().write(move |db| destination.set_quiet_until(db, time)).await?;
            }
            outcome
        })
        .buffer_unordered(SIDE_BY_SIDE)
        .collect()
        .boxed()
        .await;
    Ok(outcomes.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().min())
}

impl Trouble {
    fn retry_after(&self) -> Option<Duration> {
        if let Self::Honcho(error) = self { error.retry_after() } else { None }
    }
}

fn report<L: Lane>(context: &ProjectContext, trouble: &Trouble, failures: u32) {
    context.notices().record(&format!("sending {} failed ({failures} in a row): {trouble}", L::NAME));
    match trouble {
        // One failure that the next attempt makes good is not worth the user's attention.
        Trouble::Honcho(error) if failures > 1 => context.report_failure(L::CHANNEL, error),
        Trouble::Honcho(_) | Trouble::Replaced | Trouble::Store(StoreError::Closed) => {}
        Trouble::Store(error) => {
            context.notices().raise(Topic::Store, &format!("Memory is not being saved: {error}."));
        }
    }
}

/// New messages do not end the wait. New settings do, and so does a sign that Honcho is back.
async fn back_off(context: &ProjectContext, loader: &ContextLoader, wake: &Notify, failures: u32) {
    let until = Instant::now() + context.services.timings.backoff(failures);
    loop {
        tokio::select! {
            () = sleep_until(until) => return,
            () = context.services.health.recovered.notified() => return,
            () = wake.notified() => if loader.load().is_ok_and(|now| now.revision != context.revision) {
                return;
            },
        }
    }
}
