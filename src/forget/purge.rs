//! A purge deletes the facts by which Honcho's rewordings of them were withheld. Their hashes take over.

use rusqlite::{Connection, Result};
use serde_json::json;

use super::gist::Gist;
use super::statement::Names;
use crate::store::destinations;
use crate::store::forgotten::{self, Cause};

pub fn keep_hashes(db: &Connection) -> Result<()> {
    // Common words can be guessed from their hashes, so none are kept without need.
    if !destinations::has_server(db)? {
        return Ok(());
    }
    let names = Names::of(&forgotten::user_peers(db)?);
    forgotten::withheld(db)?.iter().filter(|row| row.cause != Cause::Forgotten).try_for_each(|row| {
        forgotten::add_hashed(
            db,
            row.cause,
            &json!(Gist::new(&row.content, &names).hashed()),
            row.project,
            None,
        )
    })
}
