//! `flush`.

use serde_json::json;
use tokio::time::Instant;

use super::arguments::Flush;
use super::{Exit, Invocation, Result, delivery, output};
use crate::context::consent::{self, Use};
use crate::memory::MemoryError;
use crate::store::outbox;
use crate::store::reroute::Extent;
use crate::text::count;
use crate::view::queue;
use crate::view::report::{Row, Tone};

pub async fn run(invocation: &Invocation, arguments: &Flush) -> Result {
    let memory = invocation.memory()?;
    let context = &*memory.context;
    consent::anywhere(&context.settings, Use::Recall).map_err(MemoryError::from)?;
    let limit = arguments.timeout;
    let extent = if arguments.all { Extent::All } else { Extent::Unsent };
    let rerouted =
        if arguments.here { memory.reroute(extent, None, Instant::now() + limit / 2).await? } else { 0 };
    let destination = context.destination.clone();
    let retried = if arguments.retry {
        context.store().write(move |db| outbox::retry(db, destination.find(db)?)).await?
    } else {
        0
    };
    let before = delivery::backlog(&memory).await?;
    let outcome = delivery::wait(&memory, limit).await?;
    let sent =
        (before.waiting + before.set_aside).saturating_sub(outcome.queue.waiting + outcome.queue.set_aside);
    let held = memory.held(Extent::Unsent).await?;

    let counts = [
        ("Re-routed", rerouted, Tone::Plain),
        ("Retried", retried, Tone::Plain),
        ("Sent", sent as usize, Tone::Good),
    ];
    let counts = counts.into_iter().filter(|(_, number, _)| *number > 0);
    let mut rows: Vec<_> =
        counts.map(|(label, number, tone)| Row::new(label, count(number, "item")).tone(tone)).collect();
    rows.extend(outcome.waiting_row());
    let stuck = queue::stuck(outcome.queue, context.honcho.is_some()).map(|items| items.row());
    rows.extend(stuck.map(|row| Row { text: output::for_shell(&row.text), ..row }));
    rows.extend(held.iter().filter(|held| !held.endpoint.is_empty()).map(|held| {
        Row::new(
            "",
            format!(
                "{} for {}, workspace {}, user {}",
                held.count, held.endpoint, held.workspace, held.user_peer
            ),
        )
    }));
    if context.honcho.is_none() {
        rows.push(Row::note(
            "Memory is local only, so nothing is sent. `opencode-honcho setup` connects Honcho.",
        ));
    } else if rows.is_empty() {
        rows.push(Row::note("Nothing is waiting."));
    }
    let ok = outcome.exit() == Exit::Done;
    let value = json!({ "ok": ok, "sent": sent, "rerouted": rerouted, "retried": retried, "queue": outcome, "heldFor": held });
    invocation.out.rows(&value, rows)?;
    Ok(outcome.exit())
}
