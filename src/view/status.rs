//! How memory is set up and how it stands. The field names up to
//! `lastInjectedContext` are the incumbent's.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::conclusion_counter;
use super::index::IndexStatus;
use crate::config::{ObservationMode, RecallMode, SessionStrategy};
use crate::context::consent::{self, Use};
use crate::fact::MemoryItem;

use crate::honcho::HonchoError;
use crate::honcho::wire::Queue;
use crate::identity::Id;
use crate::inject::render;
use crate::memory::Memory;
use crate::redact::Redacted;
use crate::store::injected::{self};
use crate::store::messages;
use crate::store::outbox::{self, Backlog};
use crate::store::{StoreError, facts};
use futures_util::future::join;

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
    pub index: IndexStatus,
    pub store_path: String,
    pub log_path: String,
    pub store_error: Option<String>,
    #[serde(flatten)]
    pub upgrade: Option<Upgrade>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub live: Option<Live>,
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
    #[serde(skip)]
    pub off: Option<consent::Off>,
    /// How many facts the store has.
    #[serde(skip)]
    pub facts: usize,
    /// How many items the chat's snapshot has, once it has one.
    #[serde(skip)]
    pub snapshot: Option<usize>,
    /// What came with the chat's last prompt.
    #[serde(skip)]
    pub recalled: Vec<MemoryItem>,
}

#[derive(Serialize, Clone)]
#[serde(rename_all = "camelCase")]
pub struct Upgrade {
    observation_mode_notice: &'static str,
    next_steps: [&'static str; 2],
}

impl Status {
    pub async fn with_honcho(memory: &Memory) -> Self {
        let (status, live) = join(Self::local(memory), Live::fetch(memory)).await;
        Self { live: Some(live), ..status }
    }

    /// Opens no connection.
    pub async fn local(memory: &Memory) -> Self {
        let (context, settings) = (&*memory.context, &*memory.context.settings);
        let (session, stored, store_error) = match Stored::read(memory).await {
            Ok((session, stored)) => (session, stored, None),
            Err(error) => {
                (context.target(memory.chat_id()).name.id, Stored::default(), Some(error.to_string()))
            }
        };
        let index = IndexStatus::read(context).await.unwrap_or_default();
        let path = |path: &std::path::Path| path.display().to_string();
        let (peers, config_path) = (&context.peers, path(context.services.config.path()));
        Self {
            ok: true,
            global_config_path: config_path.clone(),
            config_path,
            project_config_path: None,
            root_dir: path(context.project.root()),
            workspace: peers.workspace.clone(),
            workspace_name: settings.workspace.clone(),
            session_id: memory.chat_id().map(Into::into),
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
            base_url: context.redactor.text(&settings.base_url),
            telemetry: context.services.caller.headers().into_iter().collect(),
            peers: json!({
                "userPeer": { "id": peers.user, "observe_me": true, "observe_others": false },
                "rootAgentPeer": { "id": peers.agent, "observe_me": peers.agent_observed, "observe_others": peers.target().is_some() },
                "childAgentPeer": null,
                "parentAgentObserverPeer": null,
            }),
            off: stored.off.map(|off| off.to_string()),
            stored,
            index,
            store_path: path(context.store().path()),
            log_path: path(context.notices().log().path()),
            store_error,
            upgrade: (settings.configured() && !settings.observation_mode_stamped)
                .then_some(Upgrade { observation_mode_notice: MODE_NOTICE, next_steps: MODE_STEPS }),
            live: None,
        }
    }
}

impl Stored {
    /// Also gives the session that the chat writes to.
    pub async fn read(memory: &Memory) -> Result<(Id, Self), StoreError> {
        let (target, chat) = (memory.context.target(memory.chat_id()), memory.chat.clone());
        let context = memory.context.clone();
        let in_project = memory.context.allows(Use::Recall);
        let read = memory.context.store().read(move |db| {
            let resolved = target.find(db)?;
            let in_chat = chat.as_ref().map_or(Ok(Ok(())), |chat| consent::in_chat(db, chat))?;
            let off = in_project.and(in_chat).err();
            let mut stored = Self {
                off,
                facts: facts::count(db, &target.destination)?,
                queue: outbox::backlog(db, &target.destination)?,
                trouble: target.destination.trouble(db)?,
                ..Self::default()
            };
            if off.is_none() {
                let block = |items: &[MemoryItem]| render::block(&context.recheck_all(items));
                let given = injected::read(db, chat.as_ref().map_or("", |chat| chat.root()))?;
                stored.recent_conclusions = facts::newest(
                    db,
                    &target.destination,
                    facts::Filter { holding_in: Some(resolved.project), ..Default::default() },
                    5,
                )?
                .into_iter()
                .map(|saved| context.recheck(saved.content))
                .collect();
                stored.stable_context = given.snapshot.as_deref().and_then(block);
                stored.last_injected_context = given.turns.iter().rev().find_map(|(_, facts)| block(facts));
                stored.cached_prompt_context.clone_from(&stored.last_injected_context);
                stored.snapshot = given.snapshot.as_ref().map(Vec::len);
                // A turn that recalled nothing leaves no trace, so the last entry may be an earlier turn's.
                let latest = messages::prompts_in(db, chat.as_ref().map_or("", |chat| chat.root()), 1)?.pop();
                let last = given.turns.iter().rfind(|(turn, _)| {
                    latest.as_ref().is_none_or(|prompt| messages::id_in(&prompt.key) == turn)
                });
                stored.recalled = last.map(|(_, items)| context.recheck_all(items)).unwrap_or_default();
            }
            Ok((resolved.session, stored))
        });
        read.await
    }
}

/// What Honcho says now. It is not asked while memory is off or local only.
#[derive(Serialize, Default)]
#[serde(rename_all = "camelCase")]
pub struct Live {
    pub connected: bool,
    #[serde(serialize_with = "message")]
    pub error: Option<HonchoError>,
    /// The store's, when local only.
    pub conclusions: Option<usize>,
    /// Honcho's work of deriving conclusions from messages.
    pub derivation: Option<Queue>,
}

#[expect(clippy::ref_option, reason = "serde passes a reference to the field")]
fn message<S: Serializer>(error: &Option<HonchoError>, serializer: S) -> Result<S::Ok, S::Error> {
    error.as_ref().map(ToString::to_string).serialize(serializer)
}

impl Live {
    async fn fetch(memory: &Memory) -> Self {
        let context = &*memory.context;
        if context.allows(Use::Recall).is_err() {
            return Self::default();
        }
        let Some(honcho) = &context.honcho else {
            let destination = context.destination.clone();
            let saved = context.store().read(move |db| facts::count(db, &destination)).await;
            return Self { conclusions: saved.ok(), ..Self::default() };
        };
        let honcho = honcho.within(context.services.timings.request / 6);
        if let Err(error) = honcho.check().await {
            return Self { error: Some(error), ..Self::default() };
        }
        let (total, queue) = join(conclusion_counter::fetch(context, &honcho), honcho.queue()).await;
        Self { connected: true, error: None, conclusions: total.ok(), derivation: queue.ok() }
    }
}
