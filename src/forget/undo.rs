//! An undone turn's facts leave memory with it, and the ones that it replaced stand again.

use rusqlite::{Connection, Result};

use super::{Gist, Screen, write};
use crate::fact::Fact;
use crate::store::local_id::LocalId;
use crate::store::turn_saves::{self, Fate, Save};
use crate::store::{facts, injected};
use crate::{clock, index};

/// Brings the facts into line with which of the chat's turns are undone now.
pub fn follow(db: &Connection, chat: &str, settle_ms: i64) -> Result<()> {
    let saves = turn_saves::of_chat(db, chat)?;
    for one in saves.iter().rev().filter(|one| one.fate != Fate::Stands) {
        if !one.is_undone {
            reverse(db, &one.save, settle_ms)?;
            turn_saves::set_undone(db, one.id, true)?;
        }
        if one.fate == Fate::Erased {
            turn_saves::delete(db, one.id)?;
            if one.save.is_new {
                facts::erase_undone(db, one.save.fact)?;
            }
        }
    }
    for one in saves.iter().filter(|one| one.fate == Fate::Stands && one.is_undone) {
        repeat(db, &one.save, settle_ms)?;
        turn_saves::set_undone(db, one.id, false)?;
    }
    index::update(db).map(drop)
}

fn replaced(db: &Connection, save: &Save) -> Result<Option<Fact>> {
    save.replaced.map_or(Ok(None), |id| facts::get(db, id))
}

/// A fact that something else has replaced since is left as it is.
fn reverse(db: &Connection, save: &Save, settle_ms: i64) -> Result<()> {
    let Some(new) = facts::get(db, save.fact)?.filter(|new| new.replaced_by.is_none()) else { return Ok(()) };
    let old = replaced(db, save)?.filter(|old| old.replaced_by == Some(new.id));
    old.iter().try_for_each(|old| reinstate(db, old))?;
    if !save.is_new {
        return Ok(());
    }
    facts::retire(db, new.id, new.id, new.deletable_at(clock::steady() + settle_ms))?;
    facts::set_undone(db, new.id)?;
    let origin = LocalId::Conclusion(new.id).to_string();
    old.map_or_else(|| injected::withdraw(db, &origin), |old| write::give_instead(db, &new, &old))
}

fn repeat(db: &Connection, save: &Save, settle_ms: i64) -> Result<()> {
    let Some(new) = facts::get(db, save.fact)? else { return Ok(()) };
    if facts::is_undone(db, new.id)? {
        reinstate(db, &new)?;
    } else if new.replaced_by.is_some() {
        return Ok(());
    }
    let old = replaced(db, save)?.filter(|old| old.replaced_by.is_none());
    old.map_or(Ok(()), |old| write::replace(db, &old, &new, &save.restating, settle_ms))
}

fn reinstate(db: &Connection, fact: &Fact) -> Result<()> {
    facts::reinstate(db, fact.id)?;
    write::unhide(db, &Gist::new(&fact.content, &Screen::load(db)?.names))
}
