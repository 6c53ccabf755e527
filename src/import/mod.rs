//! Brings earlier chats, and what was saved while local only, into Honcho and local recall.
//!
//! A dry run and a real one are the same pass over the chats, one at a time: [`classify`] applies the
//! capture rules, [`plan`] compares what is left with the store and with Honcho, and only a real run
//! hands the result to [`upload`]. Nothing records how far a run came, so any run finishes any other.

mod classify;
mod conclusion_projects;
mod conclusions;
mod forks;
mod matching;
mod pass;
mod pending;
mod plan;
pub mod progress;
mod provenance;
pub mod refill;
mod remote_copies;
mod routes;
pub mod selection;
pub mod sources;
mod state_file;
pub mod summary;
pub mod transfer;
mod twins;
mod upload;

use std::sync::Arc;

pub use pass::Import;
use serde::Deserialize;

use self::selection::Selection;
use self::sources::opencode::transcript::Head;
use self::summary::ShownDestination;
use crate::context::consent::{self, Use};
use crate::context::{ContextLoader, ProjectContext};
use crate::honcho::HonchoError;
use crate::memory::MemoryError;
use crate::store::StoreError;

#[derive(Deserialize)]
pub struct ImportRequest {
    pub chats: Vec<Head>,
    /// The slash commands' templates, as far as the host tells them.
    pub templates: Vec<String>,
    pub selection: Selection,
    /// `None` for a dry run.
    pub confirmed: Option<Confirmed>,
}

/// What the user saw in the dry run, and agreed to.
#[derive(Deserialize, serde::Serialize, Clone)]
#[serde(rename_all = "camelCase")]
pub struct Confirmed {
    pub destination: Option<ShownDestination>,
    /// New messages and conclusions.
    pub expected: usize,
    pub copy_conclusions: bool,
}

/// Why an import ended early. Running it again goes on from there.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    #[error("cancelled")]
    Cancelled,
    #[error("the destination changed since the preview")]
    Moved,
    #[error("{0}")]
    Stalled(String),
    #[error(transparent)]
    Memory(#[from] MemoryError),
}

impl From<StoreError> for Stop {
    fn from(error: StoreError) -> Self {
        Self::Memory(error.into())
    }
}

impl From<HonchoError> for Stop {
    fn from(error: HonchoError) -> Self {
        Self::Memory(error.into())
    }
}

/// Today's settings, for as long as they lead where they did when the import began.
#[derive(Clone)]
struct PinnedContext {
    loader: Arc<ContextLoader>,
    first: Arc<ProjectContext>,
}

impl PinnedContext {
    fn context(&self) -> Result<Arc<ProjectContext>, Stop> {
        let context = self.loader.load().map_err(MemoryError::from)?;
        consent::anywhere(&context.settings, Use::Save).map_err(MemoryError::from)?;
        if context.destination == self.first.destination { Ok(context) } else { Err(Stop::Moved) }
    }
}
