//! How a command ends.

use std::io;

use serde::Serialize;

use crate::config::ConfigError;
use crate::context::Paused;
use crate::honcho::HonchoError;
use crate::memory::MemoryError;
use crate::store::StoreError;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    /// Memory is paused by a setting that cannot be used, or is off.
    Settings = 3,
    Credential = 4,
    /// Honcho is down, failing, or not at that address.
    Unreachable = 5,
    /// It is safe on this machine, and not in Honcho yet.
    Waiting = 6,
}

pub struct Failure {
    pub exit: Exit,
    pub message: String,
}

pub type Result<T = Exit> = std::result::Result<T, Failure>;

impl Failure {
    pub fn new(exit: Exit, message: impl Into<String>) -> Self {
        Self { exit, message: message.into() }
    }
}

impl From<&HonchoError> for Exit {
    fn from(error: &HonchoError) -> Self {
        match error {
            _ if error.is_about_credential() => Self::Credential,
            _ if error.is_about_request() => Self::Failed,
            _ => Self::Unreachable,
        }
    }
}

impl From<MemoryError> for Failure {
    fn from(error: MemoryError) -> Self {
        let exit = match &error {
            MemoryError::Paused(_)
            | MemoryError::Config(_)
            | MemoryError::Off(_)
            | MemoryError::LocalOnly => Exit::Settings,
            MemoryError::Honcho(error) => error.into(),
            MemoryError::Store(_) => Exit::Failed,
            MemoryError::Invalid(_) => Exit::Usage,
        };
        Self::new(exit, error.to_string())
    }
}

macro_rules! through_memory_error {
    ($($error:ty),+) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                MemoryError::from(error).into()
            }
        }
    )+};
}
through_memory_error!(Paused, ConfigError, HonchoError, StoreError);

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        // Whoever closed the pipe has read all that they wanted.
        let exit = if error.kind() == io::ErrorKind::BrokenPipe { Exit::Done } else { Exit::Failed };
        Self::new(exit, format!("reading or writing failed: {error}"))
    }
}
