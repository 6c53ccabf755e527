//! The status as rows to read.

use super::queue;
use super::report::{Report, Row, Tone};
use super::status::{Live, Status};
use crate::config::Credential;
use crate::honcho::wire::Queue;
use crate::memory::Memory;
use crate::store::outbox::Backlog;
use crate::text::sentence;

pub fn describe(memory: &Memory, status: &Status) -> Report {
    let not_asked = Live::default();
    let live = status.live.as_ref().unwrap_or(&not_asked);
    let (context, settings) = (&*memory.context, &*memory.context.settings);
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
        Row::new("Peers", format!("{} (you) · {} (the agent)", context.peers.user, context.peers.agent)),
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
    if let Some(error) = &status.store_error {
        progress.push(Row::new("Local store", sentence(error)).tone(Tone::Error));
    } else {
        progress.extend(backlog(status.stored.queue, status.configured));
        progress.push(Row::new("Index", status.index.text()));
    }
    if status.store_error.is_some() || status.stored.trouble.is_some() || status.stored.queue.set_aside > 0 {
        progress.push(Row::new("Log", context.services.config.env().tilde(context.notices().log().path())));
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

fn backlog(backlog: Backlog, configured: bool) -> Vec<Row> {
    let Backlog { waiting, held, set_aside, local, .. } = backlog;
    let mut rows = Vec::new();
    if configured || held > 0 {
        rows.push(Row::new("To send", format!("{waiting} waiting · {held} held · {set_aside} set aside")));
    }
    rows.extend(queue::stuck(backlog, configured).map(|items| items.row()));
    if !configured {
        rows.push(queue::kept_here(local));
    }
    rows
}
