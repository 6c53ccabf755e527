//! One connection to the store's file: opening, migrating, and setting a corrupt file aside.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use rusqlite::types::Value;
use rusqlite::{Connection, ErrorCode, OpenFlags, params_from_iter};

use crate::notices::{Level, Notices};
use crate::{clock, private_files};

const MIGRATIONS: [&str; 1] = [include_str!("migrations/1.sql")];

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
    path: PathBuf,
    notices: Arc<Notices>,
    open: Option<(Connection, Option<FileIdentity>)>,
}

impl Database {
    pub fn new(path: PathBuf, notices: Arc<Notices>) -> Self {
        Self { path, notices, open: None }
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
        format_of(connection)?;
        Ok(work(connection)?)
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
        let _lock = self.lock()?;
        self.connect_locked()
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
            connection.execute_batch(&format!(
                "BEGIN IMMEDIATE; {migration} PRAGMA user_version = {version}; COMMIT;"
            ))?;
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
        let advice = if salvage(&aside, &self.connect_locked()?) {
            "Run /honcho:import to fill it from your history."
        } else {
            "Which chats were private, and what was forgotten, could not be read from it. Turn memory off \
             again in private chats, and mind that /honcho:import would now take them."
        };
        let message = format!(
            "The local memory store was corrupt. It is kept as {} and a new one has been started. {advice}",
            aside.display()
        );
        self.notices.tell(Level::Error, &message);
        Ok(())
    }
}

/// Copies what no import can bring back: the user's privacy choices, and which project has which
/// session id. Returns whether all of it could be read.
fn salvage(corrupt: &Path, fresh: &Connection) -> bool {
    let Ok(old) = Connection::open_with_flags(corrupt, OpenFlags::SQLITE_OPEN_READ_ONLY) else {
        return false;
    };
    let copy = |table: &&str| -> rusqlite::Result<()> {
        let mut select = old.prepare(&format!("SELECT * FROM {table}"))?;
        let columns = select.column_count();
        let mut insert =
            fresh.prepare(&format!("INSERT INTO {table} VALUES ({})", vec!["?"; columns].join(",")))?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let values: rusqlite::Result<Vec<Value>> = (0..columns).map(|column| row.get(column)).collect();
            insert.execute(params_from_iter(values?))?;
        }
        Ok(())
    };
    // Each group's later tables refer to its first.
    let groups: [&[&str]; 5] = [
        &["private_chats"],
        &["skipped"],
        &["forgotten_messages"],
        &["walls", "forgotten"],
        &["projects", "project_aliases", "session_claims"],
    ];
    groups.iter().filter(|group| group.iter().try_for_each(copy).is_err()).count() == 0
}

fn format_of(connection: &Connection) -> Result<u32, Failure> {
    let format: u32 = connection.prepare_cached("PRAGMA user_version")?.query_row([], |row| row.get(0))?;
    if format as usize > MIGRATIONS.len() { Err(Failure::Newer(format)) } else { Ok(format) }
}
