//! Taking turns with other processes. Ours queue on a lock that the system frees when its holder
//! dies. Other tools know only a marker beside the config file, so the holder sets that too.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::environment::state_dir_beside;
use crate::private_files;

/// A marker is abandoned at this age, which is the age at which other tools break it.
const EDIT_STALE: Duration = Duration::from_secs(15);
const REFRESH_STALE: Duration = Duration::from_secs(30);

/// Ends our markers. One that is found under the system's lock was left by a dead process.
const OURS: &str = ":opencode-honcho-native";

pub struct Lock {
    marker: PathBuf,
    _turn: File,
}

impl Lock {
    /// For rewriting the config file. Blocks, without a `limit` until another's marker is stale.
    pub(super) fn edit(config_path: &Path, limit: Option<Duration>) -> io::Result<Self> {
        Self::take(
            config_path,
            "config.lock",
            config_path.with_added_extension("lock"),
            (EDIT_STALE, limit),
            |marker| {
                if fs::read_to_string(marker).is_ok_and(|holder| holder.ends_with(OURS)) {
                    fs::remove_file(marker)?;
                }
                let mut file = private_files::options().create_new(true).open(marker)?;
                file.write_all(format!("{}{OURS}", std::process::id()).as_bytes())
            },
        )
    }

    /// For spending a refresh token. The marker is pi's. Blocks.
    pub fn refresh(config_path: &Path) -> io::Result<Self> {
        let marker = config_path.with_file_name(".pi-honcho.lock");
        Self::take(config_path, "sign-in.lock", marker, (REFRESH_STALE, None), |marker| {
            fs::create_dir(marker)
        })
    }

    fn take(
        config_path: &Path,
        name: &str,
        marker: PathBuf,
        (stale, limit): (Duration, Option<Duration>),
        mark: fn(&Path) -> io::Result<()>,
    ) -> io::Result<Self> {
        let deadline = Instant::now() + limit.unwrap_or(stale + Duration::from_secs(5));
        let wait = || {
            std::thread::sleep(Duration::from_millis(10));
            let held = || format!("another program holds {}; try again", marker.display());
            if Instant::now() < deadline {
                Ok(())
            } else {
                Err(io::Error::new(io::ErrorKind::TimedOut, held()))
            }
        };
        let turn = private_files::open(&state_dir_beside(config_path).join(name))?;
        while let Err(error) = turn.try_lock() {
            match error {
                TryLockError::WouldBlock => wait()?,
                TryLockError::Error(error) => return Err(error),
            }
        }
        while let Err(error) = mark(&marker) {
            if error.kind() != io::ErrorKind::AlreadyExists {
                return Err(error);
            }
            // A date in the future is as far from live as one in the past.
            let age = fs::metadata(&marker).and_then(|marker| marker.modified()).map(|time| time.elapsed());
            if age.is_ok_and(|age| age.unwrap_or_else(|ahead| ahead.duration()) > stale) {
                remove(&marker);
            }
            wait()?;
        }
        Ok(Self { marker, _turn: turn })
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        remove(&self.marker);
    }
}

/// A marker that cannot be removed goes stale.
fn remove(marker: &Path) {
    let _ = if marker.is_dir() { fs::remove_dir_all(marker) } else { fs::remove_file(marker) };
}
