//! The local SQLite store. Each submodule holds the queries for one kind of row; they run
//! inside [`Store::read`], [`Store::write`] or [`Store::write_with_retry`], and may be run more than once.

pub mod chats;
mod database;
pub mod destinations;
pub mod facts;
pub mod foreign_projects;
pub mod forgotten;
pub mod import;
pub mod injected;
pub mod local_id;
pub mod marks;
pub mod messages;
pub mod outbox;
pub mod passages;
mod private_marks;
pub mod profiles;
mod projects;
pub mod pulls;
pub mod purge;
pub mod recent_work;
pub mod refill;
pub mod rehearsal;
pub mod reroute;
pub mod rules;
mod salvage;
pub mod spill;
mod targets;
#[cfg(test)]
pub mod tests;
pub mod transfer;
pub mod turn_saves;
pub mod twins;
pub mod undo;
pub mod unindexed;
pub mod vectors;
mod worker;

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub use database::StoreError;
use rusqlite::{Connection, OpenFlags, Params, Row, TransactionBehavior};
use tokio::sync::{oneshot, watch};
use tokio::time::{Instant, sleep, sleep_until};

use self::database::{Database, FileIdentity, FinishMigration, Shared, transact};
use self::worker::{Job, Kept};
use crate::fact::Attempt;
pub use crate::fact::State;
use crate::fact::stored_enum;
use crate::notices::Notices;

type Sql<T> = rusqlite::Result<T>;

/// Rows changed in one transaction, so that a running OpenCode never waits long.
const BATCH: u32 = 500;

/// How long bulk work waits for another program's lock.
const BULK_PATIENCE: Duration = Duration::from_secs(30);

/// Settings for writing the whole file anew, from rows that were checked when they were stored. No page
/// goes from the log to the file until its last version is there.
const REWRITING: [(&str, i64); 6] = [
    ("secure_delete", 0),
    ("ignore_check_constraints", 1),
    ("wal_autocheckpoint", 0),
    // Only with temporary files does SQLite sort on several threads, in runs of the cache's size.
    ("temp_store", 1),
    ("cache_size", -4_000),
    ("threads", 2),
];

/// Nothing is opened until the first query. Reads have their own connection, so that they never
/// wait for another process's write.
pub struct Store {
    shared: Arc<Shared>,
    reader: OnceLock<Sender<Job>>,
    writer: OnceLock<Sender<Job>>,
}

impl Store {
    pub fn new(folder: &Path, notices: Arc<Notices>, finish_migration: FinishMigration) -> Self {
        let shared = Shared {
            path: folder.join("memory.db"),
            notices,
            finish_migration,
            upgrading: watch::Sender::new(0),
            locked_at: parking_lot::Mutex::default(),
        };
        Self { shared: Arc::new(shared), reader: OnceLock::new(), writer: OnceLock::new() }
    }

    pub fn path(&self) -> &Path {
        &self.shared.path
    }

    /// The file that has the store's name now.
    pub fn file(&self) -> StoreFile {
        StoreFile { path: self.path().to_owned(), identity: database::identity(self.path()) }
    }

    /// Gives up on `work` if the file is being migrated at `deadline` or after it.
    pub async fn unless_upgrading<T>(&self, deadline: Instant, work: impl Future<Output = T>) -> Option<T> {
        let upgrading = async {
            let mut count = self.shared.upgrading.subscribe();
            drop(count.wait_for(|count| *count > 0).await);
            sleep_until(deadline).await;
            drop(count.wait_for(|count| *count > 0).await);
        };
        tokio::select! {
            biased;
            result = work => Some(result),
            () = upgrading => None,
        }
    }

    /// A read of a file that [`Self::read`] cannot use, as one of another format. It changes nothing.
    pub async fn peek<T: Send + 'static>(&self, work: fn(&Connection) -> Sql<T>) -> Option<T> {
        let path = self.path().to_owned();
        let read = tokio::task::spawn_blocking(move || {
            let db = Connection::open_with_flags(path, rusqlite::OpenFlags::SQLITE_OPEN_READ_ONLY)?;
            db.busy_timeout(std::time::Duration::ZERO)?;
            work(&db)
        });
        read.await.ok()?.ok()
    }

    /// Whether there can be rows to change, so that a change need not create the file.
    pub fn may_hold_rows(&self) -> bool {
        self.path().exists() || self.is_written_to()
    }

    /// Whether this process has asked for any write.
    pub fn is_written_to(&self) -> bool {
        self.writer.get().is_some()
    }

    fn submit(&self, worker: &OnceLock<Sender<Job>>, job: Job) {
        let start = || worker::spawn(Database::new(self.shared.clone()), self.shared.notices.clone());
        let _ = worker.get_or_init(start).send(job);
    }

    /// The job is queued at once, so jobs run in the order of the calls, awaited or not.
    fn once<T, F>(&self, worker: &OnceLock<Sender<Job>>, work: F) -> Pending<T>
    where
        T: Send + 'static,
        F: Fn(&Connection) -> Sql<T> + Send + 'static,
    {
        let (answer, answered) = oneshot::channel();
        // `run` is not generic, or each of the hundreds of queries would have a copy of it.
        let job = move |database: &mut Database| {
            let result = Cell::new(None);
            let ran = database.run(&|db| work(db).map(|value| result.set(Some(value))));
            drop(answer.send(ran.and_then(|()| result.take().ok_or(StoreError::Closed))));
        };
        self.submit(worker, Job::Once(Box::new(job)));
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

    /// As [`Self::write`], for bulk work that a passing lock should not end. Other jobs go on meanwhile.
    pub async fn write_patiently<T: Send + 'static>(
        &self,
        work: impl Fn(&Connection) -> Sql<T> + Send + Sync + 'static,
    ) -> Result<T, StoreError> {
        let (work, began) = (Arc::new(work), Instant::now());
        loop {
            let work = work.clone();
            match self.write(move |db| work(db)).await {
                Err(StoreError::Locked { .. }) if began.elapsed() < BULK_PATIENCE => {
                    sleep(Duration::from_millis(100)).await;
                }
                outcome => return outcome,
            }
        }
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
    pub fn write_with_retry(
        &self,
        bytes: usize,
        work: impl Fn(&Connection) -> Sql<()> + Send + 'static,
    ) -> Pending<()> {
        let (answer, answered) = oneshot::channel();
        let mut answer = Some(answer);
        let attempt = Box::new(move |database: &mut Database| {
            database.run(&|db| transact(db, TransactionBehavior::Immediate, &work))?;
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

    /// One transaction that deletes much, after which the file is written anew. That leaves nothing
    /// of what was deleted, so it is not overwritten first.
    pub fn write_and_shrink(&self, work: impl Fn(&Connection) -> Sql<()> + Send + 'static) -> Pending<()> {
        self.once(&self.writer, move |db| {
            db.busy_timeout(BULK_PATIENCE)?;
            let set = |(name, value): (&'static str, i64)| {
                let before = db.pragma_query_value(None, name, |row| row.get(0))?;
                db.pragma_update(None, name, value).map(|()| (name, before))
            };
            let usual = REWRITING.into_iter().map(set).collect::<Sql<Vec<(_, i64)>>>()?;
            let result =
                transact(db, TransactionBehavior::Immediate, &work).and_then(|()| db.execute_batch("VACUUM"));
            usual.into_iter().try_for_each(|setting| set(setting).map(drop))?;
            // A change of `temp_store` drops the connection's temporary tables.
            outbox::watch_other_writers(db).and(result)
        })
    }

    /// SQLite's complaint about the file, if it has one. An ordinary query would set a corrupt file aside.
    pub fn damage(&self) -> Option<String> {
        let verdict = Connection::open_with_flags(self.path(), OpenFlags::SQLITE_OPEN_READ_WRITE)
            .and_then(|db| db.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0)));
        match verdict {
            Ok(verdict) => Some(verdict).filter(|verdict| verdict != "ok"),
            Err(error) => database::is_corruption(&error).then(|| error.to_string()),
        }
    }

    /// Earlier stores that were found corrupt.
    pub fn set_aside_files(&self) -> Vec<PathBuf> {
        let files = self.path().parent().map(Path::read_dir).into_iter().flatten().flatten().flatten();
        let is_aside =
            |name: &str| name.starts_with("memory.corrupt-") && name.rsplit('.').next() == Some("db");
        files.filter(|file| is_aside(&file.file_name().to_string_lossy())).map(|file| file.path()).collect()
    }

    /// Removes deleted text from the write-ahead log too, unless someone is reading it.
    pub fn erase_deleted(&self) -> Pending<()> {
        self.once(&self.writer, |db| db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(())))
    }
}

/// Row ids hold within one file. Once that is deleted or replaced, the same ids name other rows.
#[derive(Clone)]
pub struct StoreFile {
    path: PathBuf,
    identity: Option<FileIdentity>,
}

impl StoreFile {
    /// `work`, which gives `None` and does nothing in any other file.
    pub fn confine<T, F>(&self, work: F) -> impl Fn(&Connection) -> Sql<Option<T>> + use<T, F>
    where
        F: Fn(&Connection) -> Sql<T>,
    {
        let Self { path, identity } = self.clone();
        move |db| (database::identity(&path) == identity).then(|| work(db)).transpose()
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

/// From `attempted_at` in `column`, and `settles_at` after it.
fn read_attempt(row: &rusqlite::Row, column: usize) -> Sql<Option<Attempt>> {
    let settles_at = row.get(column + 1)?;
    Ok(row.get::<_, Option<i64>>(column)?.map(|began_at| Attempt { began_at, settles_at }))
}
