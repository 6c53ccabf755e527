//! How memory stands, here and in Honcho.

use futures_util::future::join;
use serde::{Serialize, Serializer};

use super::report::{Report, Row, Tone, count, sentence, tilde};
use super::tally;
use crate::config::Credential;
use crate::honcho::HonchoError;
use crate::honcho::wire::Queue;
use crate::memory::Memory;
use crate::memory::status::Status;
use crate::scope::consent::{self, Use};
use crate::store::conclusions;
use crate::store::outbox::Backlog;

/// What Honcho says now. It is not asked while memory is off or local only.
#[derive(Serialize, Default)]
#[serde(rename_all = "camelCase")]
pub struct Live {
    pub connected: bool,
    #[serde(serialize_with = "message")]
    error: Option<HonchoError>,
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
    pub async fn fetch(memory: &Memory) -> Self {
        let scope = &*memory.scope;
        if consent::in_project(&scope.settings, &scope.project, Use::Recall).is_err() {
            return Self::default();
        }
        let Some(honcho) = &scope.honcho else {
            let wall = scope.wall.clone();
            let saved = scope.store().read(move |db| conclusions::count(db, &wall)).await;
            return Self { conclusions: saved.ok(), ..Self::default() };
        };
        let honcho = honcho.within(scope.services.pace.request / 6);
        if let Err(error) = honcho.check().await {
            return Self { error: Some(error), ..Self::default() };
        }
        let (total, queue) = join(tally::fetch(scope, &honcho), honcho.queue()).await;
        Self { connected: true, error: None, conclusions: total.ok(), derivation: queue.ok() }
    }

    pub fn error(&self) -> Option<&HonchoError> {
        self.error.as_ref()
    }
}

pub async fn report(memory: &Memory) -> Report {
    let (status, live) = join(memory.status(), Live::fetch(memory)).await;
    describe(memory, &status, &live)
}

pub fn describe(memory: &Memory, status: &Status, live: &Live) -> Report {
    let (scope, settings) = (&*memory.scope, &*memory.scope.settings);
    let mut rows = Vec::new();
    if let Some(off) = &status.off {
        rows.push(Row::new("Off", sentence(off)).tone(Tone::Warning));
    }
    rows.extend(connection(status, live));
    if status.configured {
        rows.push(Row::new(
            "Credential",
            settings.credential.as_ref().map_or("none".into(), Credential::origin),
        ));
    }
    let saving = if settings.save_messages { "" } else { " · saving off" };
    let (observation, recall) = (status.observation_mode.as_str(), status.recall_mode.as_str());
    rows.extend([
        Row::new("Workspace", &*status.workspace),
        Row::new("Peers", format!("{} (you) · {} (the agent)", scope.peers.user, scope.peers.agent)),
        Row::new("Session", format!("{} ({})", status.session_name, status.session_strategy.as_str())),
        Row::new(
            "Modes",
            format!("{observation} · {recall} recall · {} per turn{saving}", settings.per_turn.as_str()),
        ),
    ]);
    if status.upgrade.is_some() {
        rows.push(
            Row::new("", "observationMode is not chosen yet; choose it with /honcho:config.")
                .tone(Tone::Warning),
        );
    }

    let mut progress = Vec::new();
    if live.connected || live.conclusions.is_some() {
        progress.push(Row::new(
            "Conclusions",
            live.conclusions.map_or("unknown".into(), |total| total.to_string()),
        ));
    }
    if live.connected {
        progress.extend(derivation(live.derivation.as_ref()));
    }
    match &status.store_error {
        Some(error) => progress.push(Row::new("Local store", sentence(error)).tone(Tone::Error)),
        None => progress.extend(backlog(status.stored.queue, status.configured)),
    }
    if status.store_error.is_some() || status.stored.trouble.is_some() || status.stored.queue.set_aside > 0 {
        progress.push(Row::new("Log", tilde(scope.services.config.env(), scope.notices().log().path())));
    }
    Report { title: "Honcho status".into(), sections: vec![rows.into(), progress.into()] }
}

fn connection(status: &Status, live: &Live) -> Vec<Row> {
    let row = |text: String, tone| Row::new("Connection", text).tone(tone);
    let url = &status.base_url;
    match (&live.error, &status.stored.trouble) {
        _ if !status.configured => vec![row("local only; /honcho:setup connects Honcho".into(), Tone::Plain)],
        (Some(error), _) => {
            vec![row(format!("failing at {url}"), Tone::Error), Row::new("", sentence(error))]
        }
        _ if !live.connected => vec![row(format!("{url}, not contacted"), Tone::Muted)],
        (None, Some(trouble)) => vec![
            row(format!("connected to {url}"), Tone::Good),
            Row::new("", format!("Still recovering from: {trouble}.")).tone(Tone::Warning),
        ],
        (None, None) => vec![row(format!("connected to {url}"), Tone::Good)],
    }
}

fn derivation(queue: Option<&Queue>) -> Vec<Row> {
    let Some(Queue {
        pending_work_units: pending,
        in_progress_work_units: running,
        completed_work_units: done,
    }) = queue
    else {
        return vec![Row::new("Deriving", "unknown")];
    };
    let mut rows = vec![Row::new("Deriving", format!("{pending} pending · {running} running · {done} done"))];
    if *pending > 0 {
        let why =
            "Waiting is normal: Honcho gathers more text, for up to 30 minutes. Local memory covers the gap.";
        rows.push(Row::new("", why).tone(Tone::Muted));
    }
    rows
}

fn backlog(
    Backlog { waiting, held, set_aside, local, local_elsewhere }: Backlog,
    configured: bool,
) -> Vec<Row> {
    let mut rows = Vec::new();
    if configured || held > 0 {
        rows.push(Row::new("To send", format!("{waiting} waiting · {held} held · {set_aside} set aside")));
    }
    if held > 0 {
        let why = "Held: queued under earlier settings. `opencode-honcho flush --here` sends them here.";
        rows.push(Row::new("", why).tone(Tone::Warning));
    }
    if set_aside > 0 {
        let why = "Set aside: refused by Honcho. `opencode-honcho flush --retry` tries again.";
        rows.push(Row::new("", why).tone(Tone::Warning));
    }
    if local > 0 || !configured {
        let next = if configured { "; /honcho:import uploads them" } else { "" };
        rows.push(Row::new(
            "Kept here",
            format!("{} on this machine alone{next}", count(local as usize, "item")),
        ));
    }
    if local_elsewhere > 0 && configured {
        rows.push(elsewhere(local_elsewhere as usize));
    }
    rows
}

/// The row for local-only memory that another identity has adopted.
pub fn elsewhere(items: usize) -> Row {
    let items = count(items, "item");
    let text = format!(
        "{items} on this machine alone, under other settings; `opencode-honcho flush --here` brings them here"
    );
    Row::new("Elsewhere", text)
}
