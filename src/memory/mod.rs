//! What can be done with memory on request. The tools, the dialogs and the command line share these.

pub mod archive;
pub mod ask;
pub mod export;
pub mod forget;
mod lookup;
pub mod profile;
pub mod purge;
pub mod record;
pub mod remember;
pub mod reroute;
pub mod search;

use std::sync::Arc;
use std::time::Duration;

use crate::config::ConfigError;
use crate::context::consent::{self, Off, Use};
use crate::context::{Channel, Paused, ProjectContext};
use crate::forget::Screen;
use crate::honcho::{Honcho, HonchoError};
use crate::identity::Id;
use crate::sender::Sender;
use crate::store::StoreError;
use crate::store::chats::Chat;
use crate::store::destinations::ResolvedTarget;

#[derive(Debug, thiserror::Error)]
pub enum MemoryError {
    #[error(transparent)]
    Paused(#[from] Paused),
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(transparent)]
    Off(#[from] Off),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Honcho(#[from] HonchoError),
    #[error("this needs Honcho, and memory is local only; /honcho:setup connects it")]
    LocalOnly,
    /// What was asked for cannot be done as asked.
    #[error("{0}")]
    Invalid(String),
}

pub type Result<T> = std::result::Result<T, MemoryError>;

/// Who asks. The agent does so within a turn, and within one project.
#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    Agent,
    User,
}

/// Memory as seen from one project, and from one chat if there is one.
pub struct Memory {
    pub context: Arc<ProjectContext>,
    pub sender: Arc<Sender>,
    pub chat: Option<Chat>,
}

impl Memory {
    pub fn chat_id(&self) -> Option<&str> {
        self.chat.as_ref().map(|chat| chat.id.as_str())
    }

    /// The Honcho session that this project and chat write to.
    pub async fn session(&self) -> Result<Id> {
        let target = self.context.target(self.chat_id());
        Ok(self.context.store().read(move |db| target.find(db)).await?.session)
    }

    /// Why memory is off here, if it is.
    pub async fn off(&self) -> Result<Option<Off>> {
        let in_project = self.context.allows(Use::Recall);
        let Some(chat) = self.chat.clone().filter(|_| in_project.is_ok()) else {
            return Ok(in_project.err());
        };
        Ok(self.context.store().read(move |db| consent::in_chat(db, &chat)).await?.err())
    }

    /// Every operation that touches memory starts here.
    async fn open(&self, purpose: Use) -> Result<(ResolvedTarget, Arc<Screen>)> {
        self.context.allows(purpose)?;
        let (target, chat) = (self.context.target(self.chat_id()), self.chat.clone());
        let destination = self.context.destination.clone();
        if self.context.honcho.is_some()
            && !self.context.store().read(move |db| destination.is_settled(db)).await?
        {
            // Local-only memory is adopted on first use. A disk that takes no write can still be read.
            let destination = self.context.destination.clone();
            let _ = self.context.store().write(move |db| destination.find_or_create(db)).await;
        }
        let read = self.context.store().read(move |db| {
            if let Some(chat) = &chat
                && let Err(off) = consent::in_chat(db, chat)?
            {
                return Ok(Err(off));
            }
            let resolved = target.find(db)?;
            Ok(Ok((resolved, Screen::load(db)?)))
        });
        Ok(read.await??)
    }

    /// Honcho for a read that the store can stand in for, so it is not waited for long.
    fn reader(&self) -> Result<Honcho> {
        let patience = self.context.services.timings.request / 6;
        let down = self.context.is_down(Channel::Recall);
        let honcho = self.context.honcho.as_ref().ok_or(MemoryError::LocalOnly)?;
        Ok(honcho.within(if down { patience.min(Duration::from_secs(1)) } else { patience }))
    }
}

/// Says that an answer is the store's alone, and why.
fn from_store_because(error: &MemoryError) -> String {
    match error {
        MemoryError::LocalOnly => "Memory is local only, so this comes from the local store.".into(),
        MemoryError::Honcho(error) if error.is_about_credential() || error.is_about_request() => {
            format!("This comes from the local store and may be incomplete, because {error}.")
        }
        error => format!(
            "Honcho is offline or failing ({error}), so this comes from the local store and may be incomplete."
        ),
    }
}
