//! `remember`, `edit`, `show` and `forget`.

use std::time::Duration;

use serde_json::json;

use super::arguments::{self, Edit, FactDetails, Remember};
use super::{Exit, Failure, Invocation, Result, delivery, input};
use crate::fact::{Scope, State};
use crate::memory::Author;
use crate::memory::remember::NewFact;
use crate::store::local_id::LocalId;
use crate::store::{facts, forgotten};
use crate::view::record;
use crate::view::report::{Row, Tone};

pub async fn remember(invocation: &Invocation, Remember { fact, replaces, details }: Remember) -> Result {
    let content = if fact == ["-"] { input::all()? } else { fact.join(" ") };
    save(invocation, NewFact { content, replaces, ..NewFact::default() }, details).await
}

pub async fn edit(invocation: &Invocation, Edit { id, fact, details }: Edit) -> Result {
    let words = Some(fact.join(" ")).filter(|words| !words.trim().is_empty());
    save(invocation, invocation.memory()?.edit_of(&id, words).await?, details).await
}

pub async fn show(invocation: &Invocation, id: &str) -> Result {
    let record = invocation.memory()?.record(id).await?;
    invocation.out.result(&record, &record::describe(&record))?;
    Ok(Exit::Done)
}

async fn save(invocation: &Invocation, fact: NewFact, details: FactDetails) -> Result {
    let (memory, limit) = (invocation.memory()?, details.wait.timeout);
    let scope = details.scope.map(|scope| match scope {
        arguments::Scope::Project => Scope::Project,
        arguments::Scope::User => Scope::User,
    });
    let pin = (details.pin || details.unpin).then_some(details.pin);
    let fact = NewFact {
        scope: scope.or(fact.scope),
        pin: pin.or(fact.pin),
        files: if details.files.is_empty() { fact.files } else { details.files },
        ..fact
    };
    let saved = memory.remember(fact, Author::User).await?;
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
    let mut rows = vec![
        Row::note(format!(
            "{} as {}: {}",
            if saved.is_new { "Saved" } else { "Already saved" },
            saved.id,
            saved.content
        )),
        Row::note(delivery).tone(if exit == Exit::Done { Tone::Good } else { Tone::Warning }),
    ];
    rows.extend(
        saved
            .replaced
            .iter()
            .map(|old| Row::note(format!("It replaces {old}, which `opencode-honcho edit {old}` restores."))),
    );
    rows.extend(
        saved
            .similar
            .iter()
            .map(|other| Row::note(format!("Close to {}: {}", other.id, other.content)).tone(Tone::Muted)),
    );
    let value = json!({ "ok": exit == Exit::Done, "id": saved.id, "content": saved.content, "new": saved.is_new, "state": state, "queue": outcome,
        "scope": saved.scope, "pinned": saved.pinned, "files": saved.files, "replaced": saved.replaced, "similar": saved.similar,
    });
    invocation.out.rows(&value, rows)?;
    Ok(exit)
}

pub async fn forget(invocation: &Invocation, id: &str, limit: Duration) -> Result {
    let memory = invocation.memory()?;
    let (forgot, store) = (memory.forget(id, Author::User).await?, memory.context.store());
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
    } else if memory.context.honcho.is_some() {
        // A message's mark, which any later delivery takes along if this one fails.
        delivery::wait(&memory, limit).await?;
    }
    store.erase_deleted().await?;
    let value =
        json!({ "ok": waiting == 0, "kind": forgot.kind, "message": row.text, "deletionsWaiting": waiting });
    invocation.out.rows(&value, vec![row])?;
    Ok(if waiting == 0 { Exit::Done } else { Exit::Waiting })
}
