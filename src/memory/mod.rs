//! What can be done with memory on request. The tools, the dialogs and the command line share these.

pub mod ask;
pub mod conclude;
pub mod export;
pub mod profile;
pub mod search;
pub mod settings;
pub mod status;
pub mod upkeep;

use std::sync::Arc;
use std::time::Duration;

use crate::config::ConfigError;
use crate::honcho::{Honcho, HonchoError};
use crate::identity::Id;
use crate::scope::consent::{self, Off, Use};
use crate::scope::{Channel, Paused, Scope};
use crate::sender::Sender;
use crate::store::StoreError;
use crate::store::chats::Chat;
use crate::store::forgotten::Forgotten;
use crate::store::places::Place;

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

/// Memory as seen from one project, and from one chat if there is one.
pub struct Memory {
    pub scope: Arc<Scope>,
    pub sender: Arc<Sender>,
    pub chat: Option<Chat>,
}

impl Memory {
    fn chat_id(&self) -> Option<&str> {
        self.chat.as_ref().map(|chat| chat.id.as_str())
    }

    /// The Honcho session that this project and chat write to.
    pub async fn session(&self) -> Result<Id> {
        let address = self.scope.address(self.chat_id());
        Ok(self.scope.store().read(move |db| address.find(db)).await?.session)
    }

    /// Every operation that touches memory starts here.
    async fn open(&self, purpose: Use) -> Result<(Place, Forgotten)> {
        consent::in_project(&self.scope.settings, &self.scope.project, purpose)?;
        let (address, chat) = (self.scope.address(self.chat_id()), self.chat.clone());
        if self.scope.honcho.is_some() {
            // Local-only memory is adopted on first use. A disk that takes no write can still be read.
            let wall = self.scope.wall.clone();
            let _ = self.scope.store().write(move |db| wall.enter(db)).await;
        }
        let read = self.scope.store().read(move |db| {
            if let Some(chat) = &chat
                && let Err(off) = consent::in_chat(db, chat)?
            {
                return Ok(Err(off));
            }
            let place = address.find(db)?;
            Ok(Ok((place.clone(), Forgotten::load(db, place.wall)?)))
        });
        Ok(read.await??)
    }

    /// Honcho for a read that the store can stand in for, so it is not waited for long.
    fn reader(&self) -> Result<Honcho> {
        let patience = self.scope.services.pace.request / 6;
        let down = self.scope.is_down(Channel::Recall);
        let honcho = self.scope.honcho.as_ref().ok_or(MemoryError::LocalOnly)?;
        Ok(honcho.within(if down { patience.min(Duration::from_secs(1)) } else { patience }))
    }
}

/// Says that an answer is the store's alone, and why.
fn from_store_because(error: &MemoryError) -> String {
    match error {
        MemoryError::LocalOnly => "Memory is local only, so this comes from the local store.".into(),
        MemoryError::Honcho(error @ (HonchoError::Unauthorized | HonchoError::SignIn(_))) => {
            format!("This comes from the local store and may be incomplete, because {error}.")
        }
        error => format!(
            "Honcho is offline or failing ({error}), so this comes from the local store and may be incomplete."
        ),
    }
}
