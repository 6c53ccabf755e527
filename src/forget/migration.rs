//! Applies what was forgotten under store format 1, which filtered each read and recorded no source.

use std::collections::HashMap;

use rusqlite::{Connection, Result};

use super::gist::Gist;
use super::statement::Names;
use super::write::Eraser;
use crate::fact::State;
use crate::store::local_id::LocalId;
use crate::store::messages::{self, Kind};
use crate::store::{facts, forgotten, injected, marks};

/// Format 1 took what was said this soon after forgetting to be about it.
const AFTERMATH_MS: i64 = 120_000;

/// Format 1 hid any message that held two thirds of a fact's words. Those sentences stay hidden.
pub fn apply_format_1(db: &Connection) -> Result<()> {
    let rows = forgotten::withheld(db)?;
    if rows.is_empty() {
        return Ok(());
    }
    let names = Names::of(&forgotten::user_peers(db)?);
    let gists: Vec<_> = rows.iter().map(|row| Gist::new(&row.content, &names)).collect();
    let erasers = rows.iter().map(|row| Eraser::new(db, &row.content, None)).collect::<Result<Vec<_>>>()?;
    for (id, matching) in candidates(db, &gists)? {
        for at in matching {
            let Some(message) = messages::get_any(db, id)? else { break };
            let until = rows[at].until;
            // It may be the correction, which was to be sent as it is.
            let is_awaited =
                message.kind == Kind::Prompt && message.state == State::Queued && message.created_at > until;
            if message.created_at <= until + AFTERMATH_MS
                && !is_awaited
                && erasers[at].is_echoed_in(&message.content)
            {
                erasers[at].hide_restatement(db, &message, |sentence, fact| {
                    sentence.echoes(fact) || sentence.mentions(fact)
                })?;
            }
        }
    }
    for eraser in &erasers {
        eraser.remove_from_derived(db)?;
    }
    // Its ledger kept the rows of forgotten facts.
    for origin in injected::origins(db)? {
        if matches!(LocalId::parse(&origin), Some(LocalId::Conclusion(id)) if facts::get(db, id)?.is_none()) {
            injected::withdraw(db, &origin)?;
        }
    }
    // An upgrade sends nothing new by itself. A refill marks these.
    marks::clear(db)
}

/// One pass over the messages for all the facts: those that hold enough of each one's words.
fn candidates(db: &Connection, gists: &[Gist]) -> Result<Vec<(i64, Vec<usize>)>> {
    let mut owners = HashMap::<&str, Vec<usize>>::new();
    for (at, gist) in gists.iter().enumerate() {
        gist.keys().for_each(|key| owners.entry(key).or_default().push(at));
    }
    let (keys, owners): (Vec<_>, Vec<_>) = owners.into_iter().unzip();
    let Ok(finder) = aho_corasick::AhoCorasick::new(keys) else { return Err(rusqlite::Error::InvalidQuery) };
    let needed: Vec<_> = gists.iter().map(Gist::fewest_keys).collect();
    let (mut found, mut after) = (Vec::new(), Some(0));
    while let Some(id) = after {
        let mut matching = Vec::new();
        let (ids, last) = messages::scan(db, id, None, |text| {
            let mut hits: Vec<_> = finder
                .find_overlapping_iter(&text.to_lowercase())
                .map(|hit| hit.pattern().as_usize())
                .collect();
            hits.sort_unstable();
            hits.dedup();
            let mut facts: Vec<_> = hits.iter().flat_map(|hit| &owners[*hit]).copied().collect();
            facts.sort_unstable();
            let enough = facts.chunk_by(|a, b| a == b).filter(|same| same.len() * 3 >= needed[same[0]] * 2);
            let enough: Vec<_> = enough.map(|same| same[0]).collect();
            !enough.is_empty() && {
                matching.push(enough);
                true
            }
        })?;
        found.extend(ids.into_iter().zip(matching));
        after = last;
    }
    Ok(found)
}
