//! One connection to the store's file: opening, migrating, and setting a corrupt file aside.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};

use crate::notices::{Level, Notices};
use crate::{clock, private_files};
use tokio::sync::watch;

pub(super) const MIGRATIONS: [&str; 2] = [include_str!("migrations/1.sql"), include_str!("migrations/2.sql")];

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
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum StoreError {
    #[error(
        "{} was written by a newer version of opencode-honcho-native (format {format}); update the plugin",
        path.display()
    )]
    Newer { path: PathBuf, format: u32 },
    /// The disk is full or read-only, or another process holds the file.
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
}

impl Failure {
    fn code(&self) -> Option<ErrorCode> {
        if let Self::Sqlite(error) = self { error.sqlite_error_code() } else { None }
    }

    fn is_corruption(&self) -> bool {
        matches!(self, Self::Sqlite(error) if is_corruption(error))
    }
}

pub(super) fn is_corruption(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

/// Tells the file that a connection has open from one that has since taken its name.
type FileIdentity = (u64, Option<SystemTime>);

fn identity(path: &Path) -> Option<FileIdentity> {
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
}

impl Database {
    pub fn new(shared: Arc<Shared>) -> Self {
        Self { path: shared.path.clone(), shared, open: None }
    }

    /// Runs `work`, a second time on a fresh store if the file turns out to be corrupt.
    pub fn run<T>(&mut self, work: impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<T, StoreError> {
        let mut result = self.attempt(&work);
        if result.as_ref().is_err_and(Failure::is_corruption) {
            self.open = None;
            result = self.set_aside().and_then(|()| self.attempt(&work));
        }
        result.map_err(|failure| {
            let path = self.path.clone();
            match (failure.code(), failure) {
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

    fn attempt<T>(&mut self, work: &impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<T, Failure> {
        let open = match self.open.take() {
            Some(open) if open.1 == identity(&self.path) => open,
            stale => {
                drop(stale);
                (self.connect()?, identity(&self.path))
            }
        };
        let connection = &self.open.insert(open).0;
        // Another process may have been updated, and have migrated the file, at any time.
        work(connection).map_err(|error| match format_of(connection) {
            Err(newer @ Failure::Newer(_)) => newer,
            _ => error.into(),
        })
    }

    /// Syncs the write-ahead log into the file in a quiet moment, so that no hook has to wait for that.
    pub fn tidy(&self) {
        if let Some((connection, _)) = &self.open {
            let _ = connection.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |_| Ok(()));
        }
    }

    /// Held while the file is created, migrated or replaced.
    fn lock(&self) -> io::Result<File> {
        let file = private_files::open(&self.path.with_extension("lock"))?;
        file.lock()?;
        Ok(file)
    }

    fn connect(&self) -> Result<Connection, Failure> {
        let is_earlier = |format| (1..MIGRATIONS.len()).contains(&(format as usize));
        let upgrades = self.path.exists()
            && Connection::open(&self.path).is_ok_and(|db| format_of(&db).is_ok_and(is_earlier));
        self.shared.upgrading.send_modify(|count| *count += u32::from(upgrades));
        let connection = self.lock().map_err(Failure::from).and_then(|_lock| self.connect_locked());
        self.shared.upgrading.send_modify(|count| *count -= u32::from(upgrades));
        connection
    }

    fn connect_locked(&self) -> Result<Connection, Failure> {
        // SQLite would create it readable by all. Its side files copy this mode.
        if !self.path.exists() {
            private_files::options().create_new(true).open(&self.path)?;
        }
        let connection = Connection::open(&self.path)?;
        connection.busy_timeout(Duration::from_secs(5))?;
        connection.set_prepared_statement_cache_capacity(64);
        let format = format_of(&connection)?;
        connection.execute_batch(
            "PRAGMA synchronous = NORMAL; PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON;
             PRAGMA wal_autocheckpoint = 8000; PRAGMA journal_size_limit = 8000000; PRAGMA temp_store = MEMORY;",
        )?;
        for (migration, version) in MIGRATIONS.iter().zip(1..).skip(format as usize) {
            let transaction = Transaction::new_unchecked(&connection, TransactionBehavior::Immediate)?;
            transaction.execute_batch(migration)?;
            (self.shared.finish_migration)(&transaction, version)?;
            transaction.pragma_update(None, "user_version", version)?;
            transaction.commit()?;
        }
        Ok(connection)
    }

    fn set_aside(&self) -> Result<(), Failure> {
        let _lock = self.lock()?;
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
        for side in ["db-wal", "db-shm"] {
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
    let transaction = Transaction::new_unchecked(db, behavior)?;
    match format_of(&transaction) {
        Ok(_) => {}
        Err(Failure::Sqlite(error)) => return Err(error),
        Err(_) => return Err(rusqlite::Error::InvalidQuery),
    }
    let result = work(&transaction)?;
    transaction.commit()?;
    Ok(result)
}
