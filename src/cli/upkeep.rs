//! `flush` and `purge`.

use serde_json::json;
use tokio::time::Instant;

use super::arguments::Flush;
use super::{Context, Exit, Result, delivery, input, output};
use crate::control::report::{Report, Row, Tone, count, tilde};
use crate::control::status;
use crate::memory::{MemoryError, upkeep};
use crate::scope::consent::{self, Use};
use crate::store::outbox;
use crate::store::upkeep::{self as stored, Contents};

pub async fn flush(context: &Context, arguments: &Flush) -> Result {
    let memory = context.memory()?;
    let scope = &*memory.scope;
    consent::anywhere(&scope.settings, Use::Recall).map_err(MemoryError::from)?;
    let limit = arguments.timeout;
    let rerouted = if arguments.here { memory.reroute_held(Instant::now() + limit / 2).await? } else { 0 };
    let wall = scope.wall.clone();
    let retried = if arguments.retry {
        scope.store().write(move |db| outbox::retry(db, wall.find(db)?)).await?
    } else {
        0
    };
    let before = delivery::backlog(&memory).await?;
    let outcome = delivery::wait(&memory, limit).await?;
    let sent =
        (before.waiting + before.set_aside).saturating_sub(outcome.queue.waiting + outcome.queue.set_aside);
    let held = memory.held().await?;

    let counts = [
        ("Re-routed", rerouted, Tone::Plain),
        ("Retried", retried, Tone::Plain),
        ("Sent", sent as usize, Tone::Good),
    ];
    let counts = counts.into_iter().filter(|(_, number, _)| *number > 0);
    let mut rows: Vec<_> =
        counts.map(|(label, number, tone)| Row::new(label, count(number, "item")).tone(tone)).collect();
    rows.extend(outcome.rows());
    if outcome.queue.local_elsewhere > 0 && scope.honcho.is_some() {
        rows.push(status::elsewhere(outcome.queue.local_elsewhere as usize));
    }
    rows.extend(held.iter().filter(|held| !held.endpoint.is_empty()).map(|held| {
        Row::new(
            "",
            format!(
                "{} for {}, workspace {}, user {}",
                held.count, held.endpoint, held.workspace, held.user_peer
            ),
        )
    }));
    if scope.honcho.is_none() {
        rows.push(Row::note(
            "Memory is local only, so nothing is sent. `opencode-honcho setup` connects Honcho.",
        ));
    } else if outcome.queue.local > 0 {
        let local = count(outcome.queue.local as usize, "item");
        rows.push(Row::new(
            "Local only",
            format!("{local} on this machine alone. `opencode-honcho import --yes` uploads them."),
        ));
    } else if rows.is_empty() {
        rows.push(Row::note("Nothing is waiting."));
    }
    let ok = outcome.exit() == Exit::Done;
    let value = json!({ "ok": ok, "sent": sent, "rerouted": rerouted, "retried": retried, "queue": outcome, "heldFor": held });
    context.out.rows(&value, rows)?;
    Ok(outcome.exit())
}

/// It needs no settings, so it works while memory is off or paused.
pub async fn purge(context: &Context, yes: bool) -> Result {
    let services = &context.engine.resolver.services;
    let (store, env) = (&services.store, services.config.env());
    let exists = store.path().exists();
    let contents = if exists { store.read(stored::contents).await? } else { Contents::default() };
    let (what, unsent) = (describe(contents), contents.unsent);
    if !yes {
        let whole = format!("This deletes {what}, of every project, from {}.", tilde(env, store.path()));
        let loss = format!(
            "{unsent} of them never reached Honcho. `opencode-honcho flush` sends what is waiting, and \
             `opencode-honcho export` makes a copy."
        );
        let loss =
            if unsent == 0 { Row::note("Nothing is unsent.") } else { Row::note(loss).tone(Tone::Warning) };
        output::preview(&Report {
            title: String::new(),
            sections: vec![vec![Row::note(whole), loss].into()],
        });
        input::confirm("Delete?")?;
    }
    if exists {
        upkeep::purge(store, contents).await?;
    }
    let kept = "Honcho's memory and OpenCode's history are untouched. Ids, project paths and the list of \
                forgotten facts stay, so that nothing is sent twice or comes back.";
    let mut rows = vec![
        Row::note(format!("Deleted {what}, {unsent} of them unsent.")),
        Row::note(kept).tone(Tone::Muted),
    ];
    let damaged: Vec<_> = store.set_aside_files().iter().map(|file| tilde(env, file)).collect();
    rows.extend(damaged.iter().map(|file| {
        Row::note(format!("{file} is a corrupt earlier store that may hold text. Delete it yourself."))
            .tone(Tone::Warning)
    }));
    context.out.rows(&json!({ "ok": true, "deleted": contents, "corruptStores": damaged }), rows)?;
    Ok(Exit::Done)
}

pub fn describe(Contents { messages, conclusions, .. }: Contents) -> String {
    format!("{} and {}", count(messages as usize, "message"), count(conclusions as usize, "conclusion"))
}
