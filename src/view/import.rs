//! An import's preview and its outcome, for the dialog and the command line alike.

use indicatif::HumanCount;
use serde::Serialize;

use super::report::{Report, Row, Section, Tone};
use crate::clock;
use crate::import::summary::{Counts, ProjectSummary, ShownDestination, Summary, Tally};
use crate::import::{Confirmed, Stop};
use crate::text::sentence;

/// Under `per-session` a project has one for every chat.
const SESSIONS_NAMED: usize = 3;

/// Something to do after a dry run.
#[derive(Serialize)]
pub struct Offer {
    title: String,
    /// To be asked first.
    question: String,
    confirmed: Confirmed,
}

fn number(number: usize) -> HumanCount {
    HumanCount(number as u64)
}

fn count(of: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(of), if of == 1 { "" } else { "s" })
}

fn both(messages: usize, conclusions: usize) -> String {
    match (messages, conclusions) {
        (_, 0) => count(messages, "message"),
        (0, _) => count(conclusions, "conclusion"),
        _ => format!("{} and {}", count(messages, "message"), count(conclusions, "conclusion")),
    }
}

pub fn offers(summary: &Summary) -> Vec<Offer> {
    let (messages, conclusions) = (summary.total.messages.new, &summary.conclusions);
    let offer = |copies: usize| {
        let (what, is_nothing) =
            (both(messages, conclusions.local + copies), messages + conclusions.local + copies == 0);
        let question = match &summary.destination {
            _ if is_nothing => {
                "Nothing is sent. Local recall and the record of imported chats are brought up to date."
                    .into()
            }
            Some(ShownDestination { endpoint, workspace, .. }) => format!(
                "Send {what} (about {}) to the workspace {workspace} at {endpoint}? Honcho cannot delete single messages.",
                count(summary.total.tokens, "token")
            ),
            None => format!("Add {what} to the memory on this machine? Nothing leaves it."),
        };
        let title = match copies {
            _ if is_nothing => "Finish without sending anything".into(),
            0 => format!("Import {what}"),
            _ => format!("Import, and copy {} from {}", count(copies, "conclusion"), conclusions.other_mode),
        };
        Offer { title, question, confirmed: summary.confirm(copies > 0) }
    };
    if !summary.dry_run || summary.stopped.is_some() {
        return Vec::new();
    }
    [offer(0)]
        .into_iter()
        .chain((conclusions.in_other_mode > 0).then(|| offer(conclusions.in_other_mode)))
        .collect()
}

pub fn report(summary: &Summary) -> Report {
    let title = match (&summary.stopped, summary.dry_run) {
        (Some(Stop::Cancelled), _) => "Import cancelled",
        (Some(_), _) => "Import stopped",
        (None, true) => "Import preview: nothing has been sent",
        (None, false) if summary.failures.is_empty() => "Import finished",
        (None, false) => "Import finished, with failures",
    };
    let is_preview = summary.dry_run && summary.stopped.is_none();
    let mut rows = vec![match &summary.destination {
        Some(ShownDestination { endpoint, workspace, user_peer }) => {
            Row::new("To", format!("{endpoint}, workspace {workspace}, as {user_peer}"))
        }
        None => {
            Row::new("To", "This machine alone: no Honcho is configured, so only local recall is filled.")
        }
    }];
    rows.extend(if is_preview { preview(summary) } else { outcome(summary) });
    let mut sections = vec![Section::from(rows)];
    if !summary.notes.is_empty() {
        sections.push(
            summary
                .notes
                .iter()
                .map(|note| Row::note(sentence(note)).tone(Tone::Warning))
                .collect::<Vec<_>>()
                .into(),
        );
    }
    if !summary.failures.is_empty() {
        let rows = summary.failures.iter().map(|failure| {
            let id = failure.chat.as_ref().map(|id| format!(" ({id})")).unwrap_or_default();
            Row::note(format!("{}{id}: {}", failure.title, failure.cause)).tone(Tone::Error)
        });
        sections.push(Section::new("Failed", rows.collect()));
    }
    sections.extend(
        summary.projects.iter().filter(|_| is_preview).map(|project| project_section(summary, project)),
    );
    Report { title: title.into(), sections }
}

fn preview(summary: &Summary) -> Vec<Row> {
    let (mut rows, conclusions) = (tally(&summary.total), &summary.conclusions);
    if summary.restating > 0 {
        let prompts = count(summary.restating, "prompt");
        rows.push(Row::new(
            "Forgotten",
            format!("{prompts} excluded for speaking of a fact that you forgot"),
        ));
    }
    if conclusions.local > 0 {
        rows.push(Row::new("Conclusions", format!("{} saved while local only", number(conclusions.local))));
    }
    if conclusions.in_other_mode > 0 {
        let (amount, mode) = (count(conclusions.in_other_mode, "conclusion"), &conclusions.other_mode);
        rows.push(Row::new(
            "Other mode",
            format!("{amount} only in the {mode} collection, copied if you ask"),
        ));
    }
    if summary.destination.is_some() && summary.total.tokens > 0 {
        rows.push(Row::note("Honcho reasons over the new tokens, which costs money.").tone(Tone::Muted));
    }
    rows
}

fn outcome(summary: &Summary) -> Vec<Row> {
    let mut rows = Vec::new();
    if !summary.dry_run {
        let imported = both(summary.imported, summary.conclusions.imported);
        rows.push(
            Row::new(if summary.destination.is_some() { "Sent" } else { "Stored" }, imported)
                .tone(Tone::Good),
        );
    }
    if summary.only_in_honcho > 0 && !summary.dry_run {
        rows.push(Row::new(
            "Recall",
            format!("added {} that Honcho already had", count(summary.only_in_honcho, "message")),
        ));
    }
    match &summary.stopped {
        None | Some(Stop::Cancelled) => {}
        Some(cause) => rows.push(Row::new("Cause", sentence(cause)).tone(Tone::Error)),
    }
    if !summary.dry_run && (summary.stopped.is_some() || !summary.failures.is_empty()) {
        rows.push(Row::note("Import again to send the rest. Nothing is sent twice.").tone(Tone::Muted));
    }
    rows
}

pub fn counts(Counts { new, already_there, excluded }: Counts) -> String {
    format!("{} new, {} already there, {} excluded", number(new), number(already_there), number(excluded))
}

fn tally(tally: &Tally) -> Vec<Row> {
    let mut rows = vec![Row::new("Chats", counts(tally.chats)), Row::new("Messages", counts(tally.messages))];
    if let Some((first, last)) = tally.first.zip(tally.last) {
        rows.push(Row::new("Dates", format!("{} to {}", clock::day(first), clock::day(last))));
        rows.push(Row::new(
            "Size",
            format!("about {}, {} to redact", count(tally.tokens, "token"), count(tally.secrets, "secret")),
        ));
    }
    rows
}

fn project_section(summary: &Summary, project: &ProjectSummary) -> Section {
    let mut rows = tally(&project.tally);
    if summary.destination.is_some() && !project.sessions.is_empty() {
        let mut names: Vec<_> =
            project.sessions.iter().take(SESSIONS_NAMED).map(ToString::to_string).collect();
        names.extend(
            (project.sessions.len() > SESSIONS_NAMED)
                .then(|| format!("and {} more", number(project.sessions.len() - SESSIONS_NAMED))),
        );
        rows.push(Row::new("Session", names.join(", ")));
    }
    Section::new(&project.path, rows)
}
