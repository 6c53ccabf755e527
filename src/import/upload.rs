//! Feeds the store a little ahead of the sender, so that cancelling leaves little to take back.

use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use rusqlite::Connection;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::conclusions::{LeftBehind, Local};
use super::pending::{PendingBatch, PendingBatches, Queued};
use super::plan::{Action, Plan, Step};
use super::progress::Progress;
use super::routes::Route;
use super::state_file::StateFile;
use super::summary::{Failure, Summary};
use super::{PinnedContext, Stop};
use crate::context::ProjectContext;
use crate::index;
use crate::sender::{self, Sender};
use crate::store::chats::{self, Chat};
use crate::store::destinations::SessionTarget;
use crate::store::import as stored;
use crate::store::messages;
use crate::store::outbox::Table;
use crate::threads::off_thread;

/// Enough for full batches in several sessions side by side.
const MOST_QUEUED: usize = 3_000;
/// Live turns wait behind one transaction at most.
const PER_TRANSACTION: usize = 100;
const POLL_EVERY: Duration = Duration::from_millis(40);
/// Each mark rewrites the whole state file.
const MARK_EVERY: Duration = Duration::from_secs(2);

pub struct Upload {
    pinned: PinnedContext,
    sender: Arc<Sender>,
    cancel: CancellationToken,
    progress: watch::Sender<Progress>,
    /// `None` when there is no Honcho, or once the file has proved unusable.
    state_file: Option<StateFile>,
    /// The right to import to this destination.
    turn: Option<File>,
    pending: PendingBatches,
    polled_at: Instant,
    unmarked: Vec<(String, i64)>,
    marked_at: Instant,
    messages: usize,
    conclusions: usize,
    failures: Vec<Failure>,
    notes: Vec<String>,
}

impl Upload {
    pub fn new(
        pinned: PinnedContext,
        sender: Arc<Sender>,
        cancel: CancellationToken,
        progress: watch::Sender<Progress>,
        state_file: Option<StateFile>,
    ) -> Self {
        Self {
            pinned,
            sender,
            cancel,
            progress,
            state_file,
            turn: None,
            pending: PendingBatches::new(Table::Messages),
            polled_at: Instant::now(),
            unmarked: Vec::new(),
            marked_at: Instant::now(),
            messages: 0,
            conclusions: 0,
            failures: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Imports share the queue, and one that stops empties it, so they run one at a time.
    pub async fn wait_for_turn(&mut self) -> Result<(), Stop> {
        let (store, destination) = (self.pinned.first.store(), self.pinned.first.destination.clone());
        let destination = store.write_patiently(move |db| destination.find_or_create(db)).await?;
        loop {
            self.turn = sender::try_lock(store, "import", destination)?;
            let trouble = self.turn.is_none().then(|| "another import is running, and goes first".into());
            self.progress.send_modify(|progress| progress.trouble = trouble);
            if self.turn.is_some() {
                return Ok(());
            }
            self.cancel.run_until_cancelled(sleep(POLL_EVERY)).await.ok_or(Stop::Cancelled)?;
        }
    }

    pub async fn add_chat(
        &mut self,
        context: &ProjectContext,
        route: &Route,
        title: String,
        plan: Plan,
    ) -> Result<(), Stop> {
        let counts = plan.tally.messages;
        let is_whole = route.is_in_history
            && route.head.agent.is_none()
            && !plan.is_partial
            && counts.new + counts.already_there > 0;
        let chat = Chat { id: route.head.id.clone(), parent: route.head.parent.clone() };
        self.pending.batches.push(PendingBatch::new(
            Some(chat.id.clone()),
            title,
            is_whole.then_some(route.head.updated_at),
        ));
        if !plan.forgotten.is_empty() {
            let ids = plan.forgotten;
            context
                .store()
                .write_patiently(move |db| ids.iter().try_for_each(|id| chats::skip(db, id)))
                .await?;
        }
        let mut steps = plan.steps.into_iter().peekable();
        while let Some(first) = steps.peek() {
            let (target, chat) = (route.target(context, first.branch.clone()), chat.clone());
            let on_branch = std::iter::from_fn(|| steps.next_if(|step| step.branch == target.branch));
            let slice: Vec<_> = on_branch.take(PER_TRANSACTION).collect();
            let new = slice.iter().filter(|step| step.is_new()).count();
            self.wait_for(MOST_QUEUED - new).await?;
            let queued =
                context.store().write_patiently(move |db| perform(db, &target, &chat, &slice)).await?;
            // The others are stored for good: there is no Honcho, or a sender was quicker.
            self.messages += new - queued.len();
            self.hand_over(queued).await;
        }
        self.close_batch();
        self.wait_for(MOST_QUEUED).await
    }

    /// Conclusions go last, since Honcho can take messages while it takes no conclusion.
    pub async fn finish(&mut self, local: Vec<Local>, copies: Vec<LeftBehind>) -> Result<(), Stop> {
        self.drain().await?;
        let context = self.pinned.context()?;
        self.pending = PendingBatches::new(Table::Facts);
        self.pending.batches.push(PendingBatch::new(None, "Conclusions".into(), None));
        let (mut local, mut copies) = (local.into_iter(), copies.into_iter());
        while local.len() + copies.len() > 0 {
            self.wait_for(PER_TRANSACTION).await?;
            let slice: (Vec<_>, Vec<_>) = (
                local.by_ref().take(PER_TRANSACTION).collect(),
                copies.by_ref().take(PER_TRANSACTION).collect(),
            );
            let destination = context.destination.clone();
            let write = context.store().write_patiently(move |db| {
                let rows = slice
                    .0
                    .iter()
                    .map(|local| local.queue(db))
                    .chain(slice.1.iter().map(|copy| copy.queue(db, &destination)));
                let queued = rows
                    .map(|row| Ok(Queued { rows: vec![row?], is_disposable: false }))
                    .collect::<rusqlite::Result<Vec<_>>>()?;
                index::update(db).map(|_| queued)
            });
            let queued = write.await?;
            if context.honcho.is_some() {
                self.hand_over(queued).await;
            } else {
                self.conclusions += queued.len();
            }
        }
        self.close_batch();
        self.drain().await
    }

    /// Withdraws whatever still waits, and says what was done.
    pub async fn end(mut self, summary: &mut Summary) {
        if summary.stopped.is_some() && self.turn.is_some() {
            let context = self.pinned.first.clone();
            // What is delivered by now is counted and marked.
            let _ = self.take_news(&context).await;
            match self.pending.abandon(&context).await {
                Ok(failures) => self.failures.extend(failures),
                Err(error) => self.notes.push(format!("What was queued may still be sent: {error}")),
            }
        }
        self.mark().await;
        (summary.imported, summary.conclusions.imported) = (self.messages, self.conclusions);
        summary.failures.extend(self.failures);
        summary.notes.extend(self.notes);
    }

    async fn hand_over(&mut self, queued: Vec<Queued>) {
        if !queued.is_empty() {
            self.pending.add(queued);
            self.sender.release().await;
        }
    }

    fn close_batch(&mut self) {
        self.pending.batches.last_mut().expect("a parcel is open").is_open = false;
    }

    async fn drain(&mut self) -> Result<(), Stop> {
        self.wait_for(0).await?;
        self.poll().await
    }

    /// Returns once at most `most` are waiting.
    async fn wait_for(&mut self, most: usize) -> Result<(), Stop> {
        loop {
            if self.cancel.is_cancelled() {
                return Err(Stop::Cancelled);
            }
            if self.polled_at.elapsed() >= POLL_EVERY {
                self.poll().await?;
            }
            if self.pending.waiting() <= most {
                return Ok(());
            }
            self.cancel.run_until_cancelled(sleep(POLL_EVERY)).await;
        }
    }

    async fn take_news(&mut self, context: &ProjectContext) -> Result<(), Stop> {
        let news = self.pending.poll(context, &self.sender).await?;
        *(if self.pending.is_of_messages() { &mut self.messages } else { &mut self.conclusions }) +=
            news.delivered;
        self.failures.extend(news.failures);
        self.unmarked.extend(news.whole_chats);
        Ok(())
    }

    async fn poll(&mut self) -> Result<(), Stop> {
        let context = self.pinned.context()?;
        self.take_news(&context).await?;
        if self.marked_at.elapsed() >= MARK_EVERY {
            self.mark().await;
        }
        self.polled_at = Instant::now();
        let (stalled, timings, destination) =
            (self.pending.stalled_for(), context.services.timings, context.destination.clone());
        let trouble = if stalled > timings.first_retry {
            context.store().read(move |db| destination.trouble(db)).await?
        } else {
            None
        };
        let trouble = trouble.map(crate::redact::Redacted::into_string);
        self.progress.send_modify(|progress| {
            progress.imported = self.messages + self.conclusions;
            progress.trouble.clone_from(&trouble);
        });
        // A healthy sender can need a request's whole time, and then a wait to learn what became of it.
        match trouble {
            Some(cause) if stalled > timings.request => Err(Stop::Stalled(cause)),
            None if stalled > (timings.request + timings.settle) * 2 + MARK_EVERY => {
                Err(Stop::Stalled("nothing is being delivered".into()))
            }
            _ => Ok(()),
        }
    }

    async fn mark(&mut self) {
        let chats = std::mem::take(&mut self.unmarked);
        if let Some(file) = self.state_file.clone().filter(|_| !chats.is_empty())
            && let Err(error) = off_thread(move || file.mark(&chats)).await
        {
            self.notes.push(error.to_string());
            self.state_file = None;
        }
        self.marked_at = Instant::now();
    }
}

/// Returns the new messages that now wait for the sender.
fn perform(
    db: &Connection,
    target: &SessionTarget,
    chat: &Chat,
    steps: &[Step],
) -> rusqlite::Result<Vec<Queued>> {
    let resolved = target.find_or_create(db)?;
    chats::record(db, chat, &target.project)?;
    let mut queued = Vec::new();
    for step @ Step { action, message, found, .. } in steps {
        match action {
            Action::Store => {
                messages::insert(db, target, &resolved, &chat.id, message, target.destination.first_state())?;
            }
            Action::Replace => stored::replace(db, target, &resolved, &chat.id, message)?,
            Action::Resume => stored::resume(db, resolved.destination, &message.id)?,
        }
        for (ordinal, copy) in
            found.iter().enumerate().filter_map(|(ordinal, copy)| Some((ordinal, copy.as_ref()?)))
        {
            stored::found(
                db,
                resolved.destination,
                &messages::key(&message.id, ordinal),
                &copy.session,
                &copy.id,
            )?;
        }
        let rows = stored::queued_rows(db, resolved.destination, &message.id)?;
        if step.is_new() && !rows.is_empty() {
            // Some pieces of a long message may have gone, and those would stand for all of it.
            queued.push(Queued { rows, is_disposable: *action == Action::Store && found.len() == 1 });
        }
    }
    index::update(db)?;
    Ok(queued)
}
