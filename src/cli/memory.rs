//! `status`, `search`, `remember` and `forget`.

use std::time::Duration;

use serde_json::json;

use super::arguments::Search;
use super::{Exit, Failure, Invocation, Result, delivery, input, output};
use crate::memory::search::Reach;
use crate::store::local_id::LocalId;
use crate::store::{State, facts, forgotten};
use crate::view::report::{Report, Row, Section, Tone};
use crate::view::status::Status;
use crate::view::status_report;

pub async fn status(invocation: &Invocation) -> Result {
    let memory = invocation.memory()?;
    let status = Status::with_honcho(&memory).await;
    let exit = match () {
        () if status.off.is_some() => Exit::Settings,
        () if status.store_error.is_some() => Exit::Failed,
        () => status.live.as_ref().and_then(|live| live.error.as_ref()).map_or(Exit::Done, Exit::from),
    };
    let mut value = json!(status);
    value["ok"] = (exit == Exit::Done).into();

    let mut report = status_report::describe(&memory, &status);
    output::reword_for_shell(&mut report);
    invocation.out.result(&value, &report)?;
    Ok(exit)
}

pub async fn search(invocation: &Invocation, arguments: &Search) -> Result {
    let memory = invocation.memory()?;
    let reach = if arguments.session { Reach::Session } else { Reach::Workspace };
    let found = memory.search(&arguments.query.join(" "), reach, arguments.limit.into()).await?;
    let failed = memory.context.honcho.is_some() && found.note.is_some();

    let conclusions = found.conclusions.iter().map(|found| Row::new(&found.id, &found.content));
    let messages = found.items.iter().flat_map(|found| {
        let origin = format!("{}, {}, {}", found.peer_id, output::day(&found.created_at), found.session_id);
        [Row::new(&found.id, &found.content), Row::new("", origin).tone(Tone::Muted)]
    });
    let mut sections = vec![
        Section::new("Conclusions", conclusions.collect()),
        Section::new("Messages", messages.collect()),
    ];
    sections.retain(|section| !section.rows.is_empty());
    if sections.is_empty() {
        sections.push(
            vec![Row::note(if failed { "Nothing was found on this machine." } else { "Nothing was found." })]
                .into(),
        );
    }
    let mut value = json!(found);
    value["ok"] = (!failed).into();
    invocation.out.result(&value, &Report { title: String::new(), sections })?;
    if let Some(note) = found.note.filter(|_| failed && !invocation.out.json) {
        output::note(&output::for_shell(&note));
    }
    Ok(found.failure.filter(|_| failed).map_or(Exit::Done, |error| Failure::from(error).exit))
}

pub async fn remember(invocation: &Invocation, words: &[String], limit: Duration) -> Result {
    let memory = invocation.memory()?;
    let saved = memory.remember(&if words == ["-"] { input::all()? } else { words.join(" ") }).await?;
    if memory.context.honcho.is_some() {
        // As at a first turn. A container's config folder may well be read-only.
        let _ = memory.context.services.config.ensure_file();
    }
    let outcome = delivery::wait(&memory, limit).await?;
    let state = match LocalId::parse(&saved.id) {
        Some(LocalId::Conclusion(id)) => memory.context.store().read(move |db| facts::get(db, id)).await?,
        _ => None,
    };
    let state = state.map_or(State::Dropped, |stored| stored.state);
    let (exit, delivery) = match state {
        State::Delivered | State::Seen => (Exit::Done, "It is in Honcho.".into()),
        State::Local => (Exit::Done, "It is on this machine only.".into()),
        State::Queued => (Exit::Waiting, format!("It is not in Honcho yet. {}", outcome.explanation())),
        State::SetAside => (
            Exit::Waiting,
            "Honcho refused it. It is kept here; `opencode-honcho flush --retry` tries again.".into(),
        ),
        State::Dropped => {
            return Err(Failure::new(Exit::Failed, "it was forgotten or purged before it could be sent"));
        }
    };
    let rows = vec![
        Row::note(format!(
            "{} as {}: {}",
            if saved.is_new { "Saved" } else { "Already saved" },
            saved.id,
            saved.content
        )),
        Row::note(delivery).tone(if exit == Exit::Done { Tone::Good } else { Tone::Warning }),
    ];
    let value = json!({
        "ok": exit == Exit::Done, "id": saved.id, "content": saved.content, "new": saved.is_new, "state": state, "queue": outcome,
    });
    invocation.out.rows(&value, rows)?;
    Ok(exit)
}

pub async fn forget(invocation: &Invocation, id: &str, limit: Duration) -> Result {
    let memory = invocation.memory()?;
    let (forgot, store) = (memory.forget(id).await?, memory.context.store());
    let (mut row, mut waiting) = (Row::note(forgot.message), 0);
    if forgot.kind == "conclusion" && memory.context.honcho.is_some() {
        let (outcome, destination) =
            (delivery::wait(&memory, limit).await?, memory.context.destination.clone());
        waiting = store.read(move |db| forgotten::deletions(db, destination.find(db)?)).await?.len();
        row = match waiting {
            0 => Row::note("Forgotten, and deleted in Honcho.").tone(Tone::Good),
            _ => Row::note(format!(
                "Forgotten here. The deletion has not reached Honcho yet. {}",
                outcome.explanation()
            ))
            .tone(Tone::Warning),
        };
    }
    store.erase_deleted().await?;
    let value =
        json!({ "ok": waiting == 0, "kind": forgot.kind, "message": row.text, "deletionsWaiting": waiting });
    invocation.out.rows(&value, vec![row])?;
    Ok(if waiting == 0 { Exit::Done } else { Exit::Waiting })
}
