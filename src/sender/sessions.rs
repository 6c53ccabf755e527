//! Sets sessions up before they are written to. A message that arrives first would enrol the
//! agent as observed, for good.

use std::time::Duration;

use hashlink::LruCache;
use parking_lot::Mutex;
use serde_json::json;
use tokio::time::Instant;

use super::lane::Delivery;
use crate::clock;
use crate::honcho::wire::NewMessage;
use crate::honcho::{HonchoError, Members};
use crate::identity::Id;
use crate::notices::Topic;
use crate::redact::Redacted;

const REMEMBERED: usize = 512;

pub struct Sessions {
    /// The settings' revision, the session, and the chat that its flags were repaired for; and when
    /// that session was created, which tells it from a later one of the same name.
    repaired: Mutex<LruCache<(u64, Id, String), String>>,
    /// Sessions that Honcho is refusing: how often it has, when to ask again, and what it said.
    refused: Mutex<LruCache<Id, (u32, Instant, HonchoError)>>,
    scratch_session: Mutex<Option<Id>>,
}

impl Default for Sessions {
    fn default() -> Self {
        Self {
            repaired: Mutex::new(LruCache::new(REMEMBERED)),
            refused: Mutex::new(LruCache::new(REMEMBERED)),
            scratch_session: Mutex::default(),
        }
    }
}

impl Sessions {
    /// Repairs the flags before each chat's first write. With `rejoin`, also if the session has
    /// been deleted since.
    pub async fn prepare(
        &self,
        to: &Delivery<'_>,
        session: &Id,
        agent: &Id,
        chats: &[&str],
        rejoin: bool,
    ) -> Result<(), HonchoError> {
        let peers = &to.context.peers;
        let members = Members {
            user: &peers.user,
            agent,
            agent_observed: peers.agent_observed,
            agent_observes: peers.target().is_some(),
        };
        let key = |chat: &str| (to.context.revision, session.clone(), chat.to_owned());
        let repaired = |chat: &&str| self.repaired.lock().get(&key(chat)).cloned();
        if !rejoin && chats.iter().all(|chat| repaired(chat).is_some()) {
            return Ok(());
        }
        let created_at = to.honcho.join_session(session, &members).await?;
        if chats.iter().any(|chat| repaired(chat).as_ref() != Some(&created_at)) {
            to.honcho.repair_flags(session, &members).await?;
            for chat in chats {
                self.repaired.lock().insert(key(chat), created_at.clone());
            }
        }
        Ok(())
    }

    /// How long a refused session is still left alone.
    pub fn rest(&self, session: &Id) -> Option<Duration> {
        self.refused.lock().get(session)?.1.checked_duration_since(Instant::now())
    }

    /// Why a session is left alone, once it has been refused too often for chance.
    pub fn refusal(&self, session: &Id) -> Option<HonchoError> {
        let (failures, until, error) = self.refused.lock().peek(session)?.clone();
        (failures >= 3 && error.is_about_request() && until > Instant::now()).then_some(error)
    }

    /// Leaves a session alone, for longer each time until it takes a write. Also gives how often it has.
    pub fn pause(&self, to: &Delivery<'_>, session: &Id, error: &HonchoError) -> (u32, Duration) {
        let failures = self.refused.lock().get(session).map_or(0, |(failures, ..)| *failures) + 1;
        let wait = to.context.services.timings.backoff(failures);
        self.refused.lock().insert(session.clone(), (failures, Instant::now() + wait, error.clone()));
        (failures, wait)
    }

    /// One session's trouble holds up no other. A deletion under way soon passes; a refusal does not.
    pub fn refuse(&self, to: &Delivery<'_>, session: &Id, error: &HonchoError) -> Duration {
        self.repaired.lock().retain(|(_, repaired, _), _| repaired != session);
        let (failures, wait) = self.pause(to, session, error);
        if failures >= 4 || *error != HonchoError::Missing {
            let message =
                format!("Honcho is not accepting the session {session}: {error}. Its messages wait here.");
            to.context.notices().raise(Topic::Session, &message);
        }
        wait
    }

    pub fn accept(&self, session: &Id) {
        self.refused.lock().remove(session);
    }

    /// Proves that Honcho takes messages at all. Trying the next real message could deliver it out of
    /// order, so this writes to a scratch session and deletes it.
    pub async fn check_writes_work(&self, to: &Delivery<'_>) -> Result<(), HonchoError> {
        let fresh = || Id::normalise(&format!("opencode-delivery-check-{:08x}", fastrand::u32(..)));
        let session = self.scratch_session.lock().take().unwrap_or_else(fresh);
        let message = NewMessage {
            peer_id: &to.context.peers.agent,
            content: &Redacted::literal("Delivery check."),
            metadata: json!({ "source": "opencode" }),
            created_at: clock::rfc3339(clock::now()),
            configuration: Some(json!({ "reasoning": { "enabled": false } })),
        };
        let outcome = to.honcho.add_messages(&session, &[message]).await;
        if to.honcho.delete_session(&session).await.is_err() {
            // Using it again gets it deleted in the end.
            *self.scratch_session.lock() =
                Some(session).filter(|_| !matches!(outcome, Err(HonchoError::Missing)));
        }
        match outcome {
            // Nothing is wrong with this message, so the server is.
            Err(HonchoError::Refused { status }) => {
                Err(HonchoError::Unavailable { status, retry_after: None })
            }
            outcome => outcome.map(drop),
        }
    }
}
