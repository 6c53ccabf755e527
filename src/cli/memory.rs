//! `status`, `search`, `remember` and `forget`.

use std::time::Duration;

use serde_json::json;

use super::arguments::Search;
use super::{Context, Exit, Failure, Result, delivery, input, output};
use crate::control::report::{Report, Row, Section, Tone};
use crate::control::status::{self, Live};
use crate::memory::search::Reach;
use crate::store::local_id::LocalId;
use crate::store::{State, conclusions, forgotten};

pub async fn status(context: &Context) -> Result {
    let memory = context.memory()?;
    let (status, live) = (memory.status().await, Live::fetch(&memory).await);
    let exit = match () {
        () if status.off.is_some() => Exit::Settings,
        () if status.store_error.is_some() => Exit::Failed,
        () => live.error().map_or(Exit::Done, Exit::from),
    };
    let mut value = json!(status);
    value["ok"] = (exit == Exit::Done).into();
    value["live"] = json!(live);
    let mut report = status::describe(&memory, &status, &live);
    output::reword_for_shell(&mut report);
    context.out.result(&value, &report)?;
    Ok(exit)
}

pub async fn search(context: &Context, arguments: &Search) -> Result {
    let memory = context.memory()?;
    let reach = if arguments.session { Reach::Session } else { Reach::Workspace };
    let found = memory.search(&arguments.query.join(" "), reach, arguments.limit.into()).await?;
    let failed = memory.scope.honcho.is_some() && found.note.is_some();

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
    context.out.result(&value, &Report { title: String::new(), sections })?;
    if let Some(note) = found.note.filter(|_| failed && !context.out.json) {
        output::note(&output::for_shell(&note));
    }
    Ok(found.failure.filter(|_| failed).map_or(Exit::Done, |error| Failure::from(error).exit))
}

pub async fn remember(context: &Context, words: &[String], limit: Duration) -> Result {
    let memory = context.memory()?;
    let saved = memory.remember(&if words == ["-"] { input::all()? } else { words.join(" ") }).await?;
    if memory.scope.honcho.is_some() {
        // As at a first turn. A container's config folder may well be read-only.
        let _ = memory.scope.services.config.ensure_file();
    }
    let outcome = delivery::wait(&memory, limit).await?;
    let state = match LocalId::parse(&saved.id) {
        Some(LocalId::Conclusion(id)) => {
            memory.scope.store().read(move |db| conclusions::get(db, id)).await?
        }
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
    context.out.rows(&value, rows)?;
    Ok(exit)
}

pub async fn forget(context: &Context, id: &str, limit: Duration) -> Result {
    let memory = context.memory()?;
    let (forgot, store) = (memory.forget(id).await?, memory.scope.store());
    let (mut row, mut waiting) = (Row::note(forgot.message), 0);
    if forgot.kind == "conclusion" && memory.scope.honcho.is_some() {
        let (outcome, wall) = (delivery::wait(&memory, limit).await?, memory.scope.wall.clone());
        waiting = store.read(move |db| forgotten::deletions(db, wall.find(db)?)).await?.len();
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
    context.out.rows(&value, vec![row])?;
    Ok(if waiting == 0 { Exit::Done } else { Exit::Waiting })
}
