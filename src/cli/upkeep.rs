//! `flush` and `purge`.

use serde_json::json;
use tokio::time::Instant;

use super::arguments::Flush;
use super::{Context, Exit, Result, delivery, input, output};
use crate::control::report::{Report, Row, Tone, count};
use crate::memory::upkeep;
use crate::scope::consent::{self, Use};
use crate::store::outbox;
use crate::store::upkeep::{self as stored, Contents};

pub async fn flush(context: &Context, arguments: &Flush) -> Result {
    let memory = context.memory()?;
    let scope = &*memory.scope;
    consent::anywhere(&scope.settings, Use::Recall).map_err(crate::memory::MemoryError::from)?;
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
    rows.extend(held.iter().map(|held| {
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
            format!("{local} from before Honcho was set up. `opencode-honcho import` uploads them."),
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
    let store = &context.engine.resolver.services.store;
    let contents =
        if store.path().exists() { store.read(stored::contents).await? } else { Contents::default() };
    let what = format!(
        "{} and {}",
        count(contents.messages as usize, "message"),
        count(contents.conclusions as usize, "conclusion")
    );
    if !yes {
        let mut rows = vec![Row::note(format!(
            "This deletes {what}, of every project and workspace, from {}.",
            store.path().display()
        ))];
        rows.push(match contents.unsent {
            0 => Row::note("None of it is waiting to be sent."),
            unsent => Row::note(format!(
                "{unsent} of them never reached Honcho, so this is memory's only copy. `opencode-honcho flush` sends \
                 what is waiting, and `opencode-honcho export` saves it."
            ))
            .tone(Tone::Warning),
        });
        output::preview(&Report { title: String::new(), sections: vec![rows.into()] });
        input::confirm("Delete?")?;
    }
    if store.path().exists() {
        upkeep::purge(store, contents).await?;
    }
    let set_aside = store.set_aside_files();
    let mut rows = vec![
        Row::note(format!("Deleted {what} from this machine; {} had not reached Honcho.", contents.unsent)),
        Row::note("Honcho's memory and OpenCode's history are as they were. Kept: ids, project paths and the forgotten facts, so that nothing is sent twice or comes back.").tone(Tone::Muted),
    ];
    rows.extend(set_aside.iter().map(|file| {
        Row::note(format!(
            "{} is a damaged earlier store, and may hold text. Delete it yourself.",
            file.display()
        ))
        .tone(Tone::Warning)
    }));
    let set_aside: Vec<_> = set_aside.iter().map(|file| file.display().to_string()).collect();
    context.out.rows(&json!({ "ok": true, "deleted": contents, "damagedStores": set_aside }), rows)?;
    Ok(Exit::Done)
}
