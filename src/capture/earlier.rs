//! A value can be shown to be a secret after it was said. This takes it out of what its chat has stored.

use rusqlite::{Connection, Result};

use crate::context::secrets::Known;
use crate::redact::Redacted;
use crate::store::local_id::LocalId;
use crate::store::{injected, marks, messages};

/// Says whether any message held one.
pub fn redact(db: &Connection, chat: &str, known: &Known) -> Result<bool> {
    let without = |text: &Redacted| text.without(|text| known.values_in(text));
    let holding = messages::holding(db, chat, |text| !known.values_in(text).is_empty())?;
    for &id in &holding {
        let Some(message) = messages::get_any(db, id)? else { continue };
        let whole = messages::unhidden(db, id)?;
        messages::set_text(db, id, &without(&message.content), whole.as_ref().map(without).as_ref())?;
        marks::queue(db, id, false)?;
        for (row, quote) in injected::quoting(db, &LocalId::Message(id).to_string())? {
            let redacted = without(&quote);
            if redacted != quote {
                injected::revise(db, row, Some(&redacted))?;
            }
        }
    }
    Ok(!holding.is_empty())
}
