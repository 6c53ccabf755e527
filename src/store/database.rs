//! One connection to the store's file: opening, migrating, and setting a corrupt file aside.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};

use crate::notices::{Level, Notices};
use crate::{clock, private_files};
use tokio::sync::watch;

pub(super) const MIGRATIONS: [&str; 2] = [include_str!("migrations/1.sql"), include_str!("migrations/2.sql")];

const SIDE_FILES: [&str; 2] = ["db-wal", "db-shm"];

/// How long a job waits for another program's lock. A tool has to answer within three seconds.
const PATIENCE: Duration = Duration::from_millis(2_200);
/// The same just after a job has waited in vain, so that the waits of a queue of jobs do not add up.
const SHORT_PATIENCE: Duration = Duration::from_millis(20);
const LOCK_REMEMBERED: Duration = Duration::from_secs(3);

/// The part of a migration that needs rules from above the store. It gets the new format's number,
/// and runs after that format's SQL, in the same transaction.
pub type FinishMigration = fn(&Connection, u32) -> rusqlite::Result<()>;

/// What a store's connections share.
pub struct Shared {
    pub path: PathBuf,
    pub notices: Arc<Notices>,
    pub finish_migration: FinishMigration,
    /// How many connections are migrating the file, or waiting for another to.
    pub upgrading: watch::Sender<u32>,
    /// When a job last found the file locked, unless it has been free since.
    pub locked_at: Mutex<Option<Instant>>,
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum StoreError {
    #[error(
        "{} was written by a newer version of opencode-honcho-native (format {format}); update the plugin",
        path.display()
    )]
    Newer { path: PathBuf, format: u32 },
    #[error("{} is locked by another program; try again, or close the program that holds it", path.display())]
    Locked { path: PathBuf },
    /// The disk is full or read-only.
    #[error("cannot use {} ({cause}); check the free space and the folder's permissions", path.display())]
    Unusable { path: PathBuf, cause: String },
    #[error("the local store has stopped; restart OpenCode if this goes on")]
    Closed,
    /// A fault of ours, which trying again cannot mend.
    #[error("the local store failed ({0}); please report this")]
    Fault(String),
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error("format {0}")]
    Newer(u32),
    #[error("locked")]
    Locked,
}

impl Failure {
    fn code(&self) -> Option<ErrorCode> {
        if let Self::Sqlite(error) = self { error.sqlite_error_code() } else { None }
    }

    fn is_lock(&self) -> bool {
        matches!(self, Self::Locked) || self.code() == Some(ErrorCode::DatabaseBusy)
    }

    fn is_corruption(&self) -> bool {
        matches!(self, Self::Sqlite(error) if is_corruption(error))
    }
}

pub(super) fn is_corruption(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

/// Tells the file that a connection has open from one that has since taken its name.
pub(super) type FileIdentity = (u64, Option<SystemTime>);

pub(super) fn identity(path: &Path) -> Option<FileIdentity> {
    let file = path.metadata().ok()?;
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(&file);
    #[cfg(not(unix))]
    let inode = 0;
    Some((inode, file.created().ok()))
}

pub struct Database {
    shared: Arc<Shared>,
    path: PathBuf,
    open: Option<(Connection, Option<FileIdentity>)>,
    was_locked: bool,
}

impl Database {
    pub fn new(shared: Arc<Shared>) -> Self {
        Self { path: shared.path.clone(), shared, open: None, was_locked: false }
    }

    fn patience(&self) -> Duration {
        let is_locked = self.shared.locked_at.lock().is_some_and(|time| time.elapsed() < LOCK_REMEMBERED);
        if is_locked { SHORT_PATIENCE } else { PATIENCE }
    }

    /// Runs `work`, a second time on a fresh store if the file turns out to be corrupt.
    pub fn run(&mut self, work: &dyn Fn(&Connection) -> rusqlite::Result<()>) -> Result<(), StoreError> {
        let mut result = self.attempt(work);
        if result.as_ref().is_err_and(Failure::is_corruption) {
            self.open = None;
            result = self.set_aside().and_then(|()| self.attempt(work));
        }
        let is_locked = result.as_ref().is_err_and(Failure::is_lock);
        // A read that works says nothing of the lock that stopped a write.
        if std::mem::replace(&mut self.was_locked, is_locked) || is_locked {
            *self.shared.locked_at.lock() = is_locked.then(Instant::now);
        }
        result.map_err(|failure| {
            let path = self.path.clone();
            match (failure.code(), failure) {
                _ if is_locked => StoreError::Locked { path },
                (_, Failure::Newer(format)) => StoreError::Newer { path, format },
                (
                    None | Some(ErrorCode::ConstraintViolation | ErrorCode::Unknown),
                    Failure::Sqlite(error),
                ) => StoreError::Fault(error.to_string()),
                (_, failure) => {
                    // A connection that fell back to read-only stays so.
                    self.open = None;
                    StoreError::Unusable { path, cause: failure.to_string() }
                }
            }
        })
    }

    fn attempt(&mut self, work: &dyn Fn(&Connection) -> rusqlite::Result<()>) -> Result<(), Failure> {
        let open = match self.open.take() {
            Some(open) if open.1 == identity(&self.path) => open,
            stale => {
                drop(stale);
                (self.connect()?, identity(&self.path))
            }
        };
        open.0.busy_timeout(self.patience())?;
        let connection = &self.open.insert(open).0;
        // Another process may have been updated, and have migrated the file, at any time.
        work(connection).map_err(Failure::from).map_err(|failure| {
            let newer = if failure.is_lock() { None } else { format_of(connection).err() };
            newer.filter(|found| matches!(found, Failure::Newer(_))).unwrap_or(failure)
        })
    }

    /// Syncs the write-ahead log into the file in a quiet moment, so that no hook has to wait for that.
    pub fn tidy(&self) {
        if let Some((connection, _)) = &self.open {
            let _ = connection.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |_| Ok(()));
        }
    }

    /// Held while the file is created, migrated or replaced.
    fn lock(&self, limit: Duration) -> Result<File, Failure> {
        let (file, began) = (private_files::open(&self.path.with_extension("lock"))?, Instant::now());
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::Error(error)) => return Err(error.into()),
                Err(TryLockError::WouldBlock) if began.elapsed() > limit => return Err(Failure::Locked),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
            }
        }
    }

    fn open_file(&self) -> Result<Connection, Failure> {
        let connection = Connection::open(&self.path)?;
        connection.busy_timeout(self.patience())?;
        Ok(connection)
    }

    fn connect(&self) -> Result<Connection, Failure> {
        let format = match self.path.exists().then(|| format_of(&self.open_file()?)) {
            Some(Err(failure)) if failure.is_lock() => return Err(failure),
            found => found.and_then(Result::ok).unwrap_or(0) as usize,
        };
        let upgrades = (1..MIGRATIONS.len()).contains(&format);
        // Whoever creates or migrates the file is worth waiting for.
        let limit = if format < MIGRATIONS.len() { Duration::MAX } else { self.patience() };
        self.shared.upgrading.send_modify(|count| *count += u32::from(upgrades));
        let connection = self.lock(limit).and_then(|_lock| self.connect_locked());
        self.shared.upgrading.send_modify(|count| *count -= u32::from(upgrades));
        connection
    }

    fn connect_locked(&self) -> Result<Connection, Failure> {
        // SQLite would create it readable by all. Its side files copy this mode.
        if !self.path.exists() {
            // A process that still has the deleted file open must not share its log with the new one.
            for side in SIDE_FILES {
                let _ = std::fs::remove_file(self.path.with_extension(side));
            }
            private_files::options().create_new(true).open(&self.path)?;
        }
        let connection = self.open_file()?;
        connection.set_prepared_statement_cache_capacity(128);
        // Otherwise SQLite plans many statements anew whenever their values change.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        let format = format_of(&connection)?;
        connection.execute_batch(
            "PRAGMA synchronous = NORMAL; PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON;
             PRAGMA wal_autocheckpoint = 8000; PRAGMA journal_size_limit = 8000000; PRAGMA temp_store = MEMORY;",
        )?;
        for (migration, version) in MIGRATIONS.iter().zip(1..).skip(format as usize) {
            let transaction = Transaction::new_unchecked(&connection, TransactionBehavior::Immediate)?;
            transaction.execute_batch(migration)?;
            (self.shared.finish_migration)(&transaction, version)?;
            super::private_marks::reconcile(&transaction)?;
            transaction.pragma_update(None, "user_version", version)?;
            transaction.commit()?;
        }
        super::outbox::watch_other_writers(&connection)?;
        Ok(connection)
    }

    fn set_aside(&self) -> Result<(), Failure> {
        let _lock = self.lock(Duration::MAX)?;
        // Another connection may have replaced the file already.
        let verdict = Connection::open(&self.path)
            .and_then(|fresh| fresh.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0)));
        match verdict.map_err(Failure::from) {
            Ok(verdict) if verdict == "ok" => return Ok(()),
            Err(failure) if !failure.is_corruption() => return Err(failure),
            _ => {}
        }
        let aside = self.path.with_extension(format!("corrupt-{}.db", clock::now()));
        std::fs::rename(&self.path, &aside)?;
        for side in SIDE_FILES {
            if self.path.with_extension(side).exists() {
                std::fs::rename(self.path.with_extension(side), aside.with_extension(side))?;
            }
        }
        let advice = if super::salvage::copy(&aside, &self.connect_locked()?) {
            "Run /honcho:import to fill it from your history."
        } else {
            "Which chats were private, and what was forgotten, could not be read from it. Turn memory off \
             again in private chats, and mind that /honcho:import would now take them."
        };
        let message = format!(
            "The local memory store was corrupt. It is kept as {} and a new one has been started. {advice}",
            aside.display()
        );
        self.shared.notices.tell(Level::Error, &message);
        Ok(())
    }
}

fn format_of(connection: &Connection) -> Result<u32, Failure> {
    let format: u32 = connection.prepare_cached("PRAGMA user_version")?.query_row([], |row| row.get(0))?;
    if format as usize > MIGRATIONS.len() { Err(Failure::Newer(format)) } else { Ok(format) }
}

/// The format is checked inside the transaction, where no other process can change it.
pub(super) fn transact<T>(
    db: &Connection,
    behavior: TransactionBehavior,
    work: &impl Fn(&Connection) -> rusqlite::Result<T>,
) -> rusqlite::Result<T> {
    let transaction = begin(db, behavior)?;
    let result = work(&transaction)?;
    transaction.commit()?;
    Ok(result)
}

fn begin(db: &Connection, behavior: TransactionBehavior) -> rusqlite::Result<Transaction<'_>> {
    let transaction = Transaction::new_unchecked(db, behavior)?;
    match format_of(&transaction) {
        Ok(_) => Ok(transaction),
        Err(Failure::Sqlite(error)) => Err(error),
        Err(_) => Err(rusqlite::Error::InvalidQuery),
    }
}
