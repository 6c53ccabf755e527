//! What an import has handed to the sender and not yet seen delivered.

use std::collections::BTreeMap;
use std::time::Duration;

use rusqlite::Connection;
use tokio::time::Instant;

use super::summary::Failure;
use crate::context::ProjectContext;
use crate::sender::Sender;
use crate::store::import::{self as stored, Undelivered};
use crate::store::outbox::Table;
use crate::store::{State, StoreError};

/// A message or a conclusion in the queue.
pub struct Queued {
    pub rows: Vec<i64>,
    /// History has all of it, so withdrawing it need leave no trace.
    pub is_disposable: bool,
}

/// One chat's messages, or the conclusions.
pub struct PendingBatch {
    /// `None` for the conclusions.
    pub chat: Option<String>,
    pub title: String,
    /// The chat's last update, if delivering this makes it whole.
    pub completes: Option<i64>,
    /// More may still be added.
    pub is_open: bool,
    pub queued: Vec<Queued>,
    /// How many failed, for each cause.
    failed: BTreeMap<String, usize>,
}

impl PendingBatch {
    pub fn new(chat: Option<String>, title: String, completes: Option<i64>) -> Self {
        Self { chat, title, completes, is_open: true, queued: Vec::new(), failed: BTreeMap::new() }
    }

    fn failures(self) -> impl Iterator<Item = Failure> {
        let Self { chat, title, failed, .. } = self;
        failed.into_iter().map(move |(cause, count)| Failure {
            chat: chat.clone(),
            title: title.clone(),
            cause: format!("{count} not sent: {cause}"),
        })
    }
}

pub struct PendingBatches {
    table: Table,
    pub batches: Vec<PendingBatch>,
    moved_at: Instant,
}

/// What has happened since the last look.
#[derive(Default)]
pub struct News {
    pub delivered: usize,
    pub whole_chats: Vec<(String, i64)>,
    pub failures: Vec<Failure>,
}

impl PendingBatches {
    pub fn new(table: Table) -> Self {
        Self { table, batches: Vec::new(), moved_at: Instant::now() }
    }

    pub fn is_of_messages(&self) -> bool {
        matches!(self.table, Table::Messages)
    }

    pub fn waiting(&self) -> usize {
        self.batches.iter().map(|batch| batch.queued.len()).sum()
    }

    /// Adds to the newest batch.
    pub fn add(&mut self, queued: Vec<Queued>) {
        if self.waiting() == 0 {
            self.moved_at = Instant::now();
        }
        self.batches.last_mut().expect("a parcel is open").queued.extend(queued);
    }

    pub fn stalled_for(&self) -> Duration {
        if self.waiting() == 0 { Duration::ZERO } else { self.moved_at.elapsed() }
    }

    pub async fn poll(&mut self, context: &ProjectContext, sender: &Sender) -> Result<News, StoreError> {
        let (table, before) = (self.table, self.waiting());
        let rows = rows_of(self.batches.iter().flat_map(|batch| &batch.queued));
        let undelivered = context.store().read(move |db| stored::undelivered(db, table, &rows)).await?;
        let (mut news, mut failed) = (News::default(), Vec::new());
        for batch in &mut self.batches {
            for queued in std::mem::take(&mut batch.queued) {
                let mut left = queued.rows.iter().filter_map(|row| undelivered.get(row)).peekable();
                if left.peek().is_none() {
                    news.delivered += 1;
                } else if let Some(cause) = left.find_map(|row| failure_of(row, sender)) {
                    *batch.failed.entry(cause).or_default() += 1;
                    failed.push(queued);
                } else {
                    batch.queued.push(queued);
                }
            }
        }
        if self.waiting() < before {
            self.moved_at = Instant::now();
        }
        if !failed.is_empty() {
            context.store().write_patiently(move |db| withdraw(db, table, &failed)).await?;
        }
        for batch in self.batches.extract_if(.., |batch| !batch.is_open && batch.queued.is_empty()) {
            if batch.failed.is_empty() {
                news.whole_chats.extend(batch.chat.clone().zip(batch.completes));
            }
            news.failures.extend(batch.failures());
        }
        Ok(news)
    }

    /// Takes what has not been sent out of the queue, with whatever a killed import left there.
    /// Returns the failures of the chats that were still under way.
    pub async fn abandon(&mut self, context: &ProjectContext) -> Result<Vec<Failure>, StoreError> {
        let (table, destination) = (self.table, context.destination.clone());
        let queued: Vec<_> =
            self.batches.iter_mut().flat_map(|batch| std::mem::take(&mut batch.queued)).collect();
        let write = context.store().write_patiently(move |db| {
            withdraw(db, table, &queued)?;
            stored::withdraw(db, Table::Messages, &stored::all_queued(db, destination.find(db)?)?)
        });
        write.await?;
        Ok(self.batches.drain(..).flat_map(PendingBatch::failures).collect())
    }
}

fn rows_of<'a>(queued: impl IntoIterator<Item = &'a Queued>) -> Vec<i64> {
    queued.into_iter().flat_map(|queued| queued.rows.iter().copied()).collect()
}

fn withdraw(db: &Connection, table: Table, queued: &[Queued]) -> rusqlite::Result<()> {
    stored::discard(db, &rows_of(queued.iter().filter(|queued| queued.is_disposable)))?;
    stored::withdraw(db, table, &rows_of(queued))
}

fn failure_of(row: &Undelivered, sender: &Sender) -> Option<String> {
    match row.state {
        Some(State::Queued) => Some(sender.refusal(row.session.as_ref()?)?.to_string()),
        Some(State::SetAside) => Some(row.error.as_deref().unwrap_or("Honcho refused it").to_owned()),
        _ => Some("deleted, forgotten or cancelled meanwhile".into()),
    }
}
