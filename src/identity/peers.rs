//! The workspace, the two peers, and whose view of the user is read and written.

use super::Id;
use super::id::short_hash;
use crate::config::{ObservationMode, Settings, leaves_no_id};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum IdentityError {
    #[error("you and the agent would both be the peer {0}; change peerName or aiPeer")]
    PeerCollision(Id),
}

#[derive(Debug, Clone)]
pub struct Peers {
    pub workspace: Id,
    pub user: Id,
    pub agent: Id,
    pub mode: ObservationMode,
    pub agent_observed: bool,
}

impl Peers {
    pub fn new(settings: &Settings) -> Result<Self, IdentityError> {
        let agent = Id::normalise(&settings.ai_peer);
        let name = if settings.distinct_peer_id && leaves_no_id(&settings.peer_name) {
            let folded = settings.peer_name.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
            &format!("peer-{}", short_hash(&folded))
        } else {
            &settings.peer_name
        };
        let bare = settings.remove_user_prefix.then(|| Id::chosen(name));
        let prefixed = Id::normalise(&format!("user:{name}"));
        let Some(user) = bare.into_iter().chain([prefixed]).find(|user| *user != agent) else {
            return Err(IdentityError::PeerCollision(agent));
        };
        Ok(Self {
            workspace: Id::normalise(&settings.workspace),
            user,
            agent,
            mode: settings.observation_mode,
            agent_observed: settings.agent_observe_me,
        })
    }

    /// The peer that holds what is known about the user.
    pub fn observer(&self) -> &Id {
        match self.mode {
            ObservationMode::Unified => &self.user,
            ObservationMode::Directional => &self.agent,
        }
    }

    /// The user, when the observer is someone else.
    pub fn target(&self) -> Option<&Id> {
        (self.mode == ObservationMode::Directional).then_some(&self.user)
    }
}
