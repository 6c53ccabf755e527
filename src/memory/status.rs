//! How memory is set up and how it stands, from this machine alone. The field names up to
//! `lastInjectedContext` are the incumbent's.

use serde::Serialize;
use serde_json::{Value, json};

use super::Memory;
use crate::config::{ObservationMode, RecallMode, SessionStrategy};
use crate::identity::Id;
use crate::recall::render;
use crate::redact::Redacted;
use crate::scope::consent::{self, Use};
use crate::store::facts::{self, Fact};
use crate::store::forgotten::Forgotten;
use crate::store::outbox::{self, Backlog};
use crate::store::{StoreError, conclusions};

const MODE_NOTICE: &str =
    "observationMode is not set, so memory stays directional: only this agent's view of the user.";
const MODE_STEPS: [&str; 2] = [
    "Ask the user to keep directional, or to switch to unified, which other agents share.",
    "Save the answer as observationMode. After a switch, /honcho:import carries memory over.",
];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
#[expect(clippy::struct_excessive_bools, reason = "a report, not a state")]
pub struct Status {
    pub ok: bool,
    pub config_path: String,
    pub project_config_path: Option<String>,
    pub global_config_path: String,
    pub root_dir: String,
    pub workspace: Id,
    pub workspace_name: String,
    pub session_id: Option<String>,
    pub session_key: Id,
    pub session_name: Id,
    pub recall_mode: RecallMode,
    pub observation_mode: ObservationMode,
    pub observation_mode_stamped: bool,
    pub agent_observe_me: bool,
    pub session_strategy: SessionStrategy,
    pub peer_name: String,
    pub remove_user_prefix: bool,
    pub configured: bool,
    /// Honcho runs on this machine.
    pub local_mode: bool,
    pub base_url: Redacted,
    pub telemetry: Value,
    pub peers: Value,
    #[serde(flatten)]
    pub stored: Stored,
    /// Why memory is off here, if it is.
    pub off: Option<String>,
    pub store_path: String,
    pub log_path: String,
    pub store_error: Option<String>,
    #[serde(flatten)]
    pub upgrade: Option<Upgrade>,
}

#[derive(Serialize, Default)]
#[serde(rename_all = "camelCase")]
pub struct Stored {
    pub recent_conclusions: Vec<Redacted>,
    pub stable_context: Option<String>,
    pub cached_prompt_context: Option<String>,
    pub last_injected_context: Option<String>,
    pub queue: Backlog,
    /// Why Honcho was last found unusable, while it is.
    pub trouble: Option<Redacted>,
}

#[derive(Serialize, Clone)]
#[serde(rename_all = "camelCase")]
pub struct Upgrade {
    observation_mode_notice: &'static str,
    next_steps: [&'static str; 2],
}

impl Memory {
    pub async fn status(&self) -> Status {
        let (scope, settings) = (&*self.scope, &*self.scope.settings);
        let (session, off, stored, store_error) = match self.stored_status().await {
            Ok((session, off, stored)) => (session, off, stored, None),
            Err(error) => {
                (scope.address(self.chat_id()).name.id, None, Stored::default(), Some(error.to_string()))
            }
        };
        let path = |path: &std::path::Path| path.display().to_string();
        let (peers, config_path) = (&scope.peers, path(scope.services.config.path()));
        Status {
            ok: true,
            global_config_path: config_path.clone(),
            config_path,
            project_config_path: None,
            root_dir: path(scope.project.root()),
            workspace: peers.workspace.clone(),
            workspace_name: settings.workspace.clone(),
            session_id: self.chat_id().map(Into::into),
            session_key: session.clone(),
            session_name: session,
            recall_mode: settings.recall_mode,
            observation_mode: settings.observation_mode,
            observation_mode_stamped: settings.observation_mode_stamped,
            agent_observe_me: settings.agent_observe_me,
            session_strategy: settings.session_strategy,
            peer_name: settings.peer_name.clone(),
            remove_user_prefix: settings.remove_user_prefix,
            configured: settings.configured(),
            local_mode: crate::honcho::is_loopback(&settings.base_url),
            base_url: scope.redactor.text(&settings.base_url),
            telemetry: scope.services.caller.headers().into_iter().collect(),
            peers: json!({
                "userPeer": { "id": peers.user, "observe_me": true, "observe_others": false },
                "rootAgentPeer": { "id": peers.agent, "observe_me": peers.agent_observed, "observe_others": true },
                "childAgentPeer": null,
                "parentAgentObserverPeer": null,
            }),
            stored,
            off: off.map(|off| off.to_string()),
            store_path: path(scope.store().path()),
            log_path: path(scope.notices().log().path()),
            store_error,
            upgrade: (settings.configured() && !settings.observation_mode_stamped)
                .then_some(Upgrade { observation_mode_notice: MODE_NOTICE, next_steps: MODE_STEPS }),
        }
    }

    async fn stored_status(&self) -> Result<(Id, Option<consent::Off>, Stored), StoreError> {
        let (address, chat) = (self.scope.address(self.chat_id()), self.chat.clone());
        let scope = self.scope.clone();
        let in_project = consent::in_project(&self.scope.settings, &self.scope.project, Use::Recall);
        let read = self.scope.store().read(move |db| {
            let place = address.find(db)?;
            let in_chat = chat.as_ref().map_or(Ok(Ok(())), |chat| consent::in_chat(db, chat))?;
            let off = in_project.and(in_chat).err();
            let mut stored = Stored {
                queue: outbox::backlog(db, place.wall)?,
                trouble: address.wall.trouble(db)?,
                ..Stored::default()
            };
            if off.is_none() {
                let forgotten = Forgotten::load(db, place.wall)?;
                let block = |facts: &[Fact]| render::block(&scope.screen(&forgotten, facts));
                let given = facts::given(db, chat.as_ref().map_or("", |chat| chat.root()))?;
                stored.recent_conclusions = conclusions::newest(db, &address.wall, false, 5)?
                    .into_iter()
                    .map(|saved| scope.recheck(saved.content))
                    .collect();
                stored.stable_context = given.snapshot.as_deref().and_then(block);
                stored.last_injected_context = given.turns.iter().rev().find_map(|(_, facts)| block(facts));
                stored.cached_prompt_context.clone_from(&stored.last_injected_context);
            }
            Ok((place.session, off, stored))
        });
        read.await
    }
}
