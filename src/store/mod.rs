//! The local SQLite store. Each submodule holds the queries for one kind of row; they run
//! inside [`Store::read`], [`Store::write`] or [`Store::keep`], and may be run more than once.

pub mod chats;
pub mod conclusions;
mod database;
pub mod facts;
pub mod forgotten;
pub mod history;
pub mod local_id;
pub mod messages;
pub mod outbox;
pub mod places;
pub mod search;
#[cfg(test)]
mod tests;
pub mod upkeep;
mod worker;

use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::sync::{Arc, OnceLock};

pub use database::StoreError;
use rusqlite::{Connection, Params, Row, Transaction, TransactionBehavior};
use tokio::sync::oneshot;

use self::database::Database;
use self::worker::{Job, Kept};
use crate::notices::Notices;

type Sql<T> = rusqlite::Result<T>;

/// Nothing is opened until the first query. Reads have their own connection, so that they never
/// wait for another process's write.
pub struct Store {
    path: PathBuf,
    notices: Arc<Notices>,
    reader: OnceLock<Sender<Job>>,
    writer: OnceLock<Sender<Job>>,
}

impl Store {
    pub fn new(folder: &Path, notices: Arc<Notices>) -> Self {
        Self { path: folder.join("memory.db"), notices, reader: OnceLock::new(), writer: OnceLock::new() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether this process has asked for any write.
    pub fn is_written_to(&self) -> bool {
        self.writer.get().is_some()
    }

    fn submit(&self, worker: &OnceLock<Sender<Job>>, job: Job) {
        let start =
            || worker::spawn(Database::new(self.path.clone(), self.notices.clone()), self.notices.clone());
        let _ = worker.get_or_init(start).send(job);
    }

    /// The job is queued at once, so jobs run in the order of the calls, awaited or not.
    fn once<T, F>(&self, worker: &OnceLock<Sender<Job>>, work: F) -> Pending<T>
    where
        T: Send + 'static,
        F: Fn(&Connection) -> Sql<T> + Send + 'static,
    {
        let (answer, answered) = oneshot::channel();
        self.submit(worker, Job::Once(Box::new(move |database| drop(answer.send(database.run(work))))));
        Pending(answered)
    }

    pub fn read<T: Send + 'static>(
        &self,
        work: impl Fn(&Connection) -> Sql<T> + Send + 'static,
    ) -> Pending<T> {
        self.once(&self.reader, move |db| transact(db, TransactionBehavior::Deferred, &work))
    }

    /// One transaction, tried once.
    pub fn write<T: Send + 'static>(
        &self,
        work: impl Fn(&Connection) -> Sql<T> + Send + 'static,
    ) -> Pending<T> {
        self.once(&self.writer, move |db| transact(db, TransactionBehavior::Immediate, &work))
    }

    /// As [`Self::write`], but it survives a power cut as well as a kill.
    pub fn write_synced<T: Send + 'static>(
        &self,
        work: impl Fn(&Connection) -> Sql<T> + Send + 'static,
    ) -> Pending<T> {
        self.once(&self.writer, move |db| {
            db.execute_batch("PRAGMA synchronous = FULL")?;
            let result = transact(db, TransactionBehavior::Immediate, &work);
            db.execute_batch("PRAGMA synchronous = NORMAL").and(result)
        })
    }

    /// One transaction that holds about `bytes`, tried until the disk takes it. The user hears of a delay.
    pub fn keep(&self, bytes: usize, work: impl Fn(&Connection) -> Sql<()> + Send + 'static) -> Pending<()> {
        let (answer, answered) = oneshot::channel();
        let mut answer = Some(answer);
        let attempt = Box::new(move |database: &mut Database| {
            database.run(|db| transact(db, TransactionBehavior::Immediate, &work))?;
            answer.take().map(|answer| answer.send(Ok(())));
            Ok(())
        });
        self.submit(&self.writer, Job::Kept(Kept { bytes: bytes + 1_000, attempt }));
        Pending(answered)
    }

    /// Finishes the queued jobs and closes the file. Later jobs fail.
    pub async fn close(&self) {
        for worker in [&self.reader, &self.writer] {
            let (closing, closed) = oneshot::channel();
            let _ = worker.get_or_init(|| std::sync::mpsc::channel().0).send(Job::Close(closing));
            let _ = closed.await;
        }
    }

    /// Removes deleted text from the write-ahead log too, unless someone is reading it.
    pub fn erase_deleted(&self) -> Pending<()> {
        self.once(&self.writer, |db| db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(())))
    }
}

/// The result of a queued job. Dropping it does not cancel the job.
pub struct Pending<T>(oneshot::Receiver<Result<T, StoreError>>);

impl<T> Future for Pending<T> {
    type Output = Result<T, StoreError>;

    fn poll(
        mut self: std::pin::Pin<&mut Self>,
        cx: &mut std::task::Context<'_>,
    ) -> std::task::Poll<Self::Output> {
        let dropped = |_| Err(StoreError::Closed);
        std::pin::Pin::new(&mut self.0).poll(cx).map(|answer| answer.unwrap_or_else(dropped))
    }
}

fn transact<T>(
    db: &Connection,
    behavior: TransactionBehavior,
    work: &impl Fn(&Connection) -> Sql<T>,
) -> Sql<T> {
    let transaction = Transaction::new_unchecked(db, behavior)?;
    let result = work(&transaction)?;
    transaction.commit()?;
    Ok(result)
}

/// Queries through the connection's statement cache.
trait Cached {
    fn run(&self, sql: &str, params: impl Params) -> Sql<usize>;
    fn all<T>(&self, sql: &str, params: impl Params, read: impl FnMut(&Row) -> Sql<T>) -> Sql<Vec<T>>;
    /// The first column of the first row, if there is one.
    fn value<T: rusqlite::types::FromSql>(&self, sql: &str, params: impl Params) -> Sql<Option<T>>;
}

impl Cached for Connection {
    fn run(&self, sql: &str, params: impl Params) -> Sql<usize> {
        self.prepare_cached(sql)?.execute(params)
    }

    fn all<T>(&self, sql: &str, params: impl Params, read: impl FnMut(&Row) -> Sql<T>) -> Sql<Vec<T>> {
        self.prepare_cached(sql)?.query_map(params, read)?.collect()
    }

    fn value<T: rusqlite::types::FromSql>(&self, sql: &str, params: impl Params) -> Sql<Option<T>> {
        self.prepare_cached(sql)?.query(params)?.next()?.map_or(Ok(None), |row| row.get(0))
    }
}

/// Defines an enum that is stored, and serialised, as the given words.
macro_rules! stored_enum {
    ($(#[$doc:meta])* $name:ident { $($(#[$note:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, serde::Serialize)]
        pub enum $name { $($(#[$note])* #[serde(rename = $word)] $variant,)+ }

        impl rusqlite::ToSql for $name {
            fn to_sql(&self, target: rusqlite::types::Assign) -> rusqlite::Result<()> {
                rusqlite::ToSql::to_sql(match self { $(Self::$variant => $word,)+ }, target)
            }
        }

        impl rusqlite::types::FromSql for $name {
            fn column_result(value: rusqlite::types::ValueRef<'_>) -> rusqlite::types::FromSqlResult<Self> {
                match value.as_str()? {
                    $($word => Ok(Self::$variant),)+
                    _ => Err(rusqlite::types::FromSqlError::InvalidType),
                }
            }
        }
    };
}
use stored_enum;

stored_enum! {
    /// How far a message or conclusion has come on its way to Honcho.
    State {
        /// Saved while local only. Only import sends it.
        Local = "local",
        Queued = "queued",
        Delivered = "delivered",
        /// Honcho refuses it.
        SetAside = "set_aside",
        /// A message that was deleted or forgotten before it was sent.
        Dropped = "dropped",
        /// A conclusion that came from Honcho, kept for its id and for outages.
        Seen = "seen",
    }
}
