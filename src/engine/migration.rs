//! The parts of the store's migrations that need rules from above it.

use rusqlite::{Connection, Result};

#[expect(clippy::unnecessary_wraps, reason = "the store's signature")]
pub fn finish(_db: &Connection, _format: u32) -> Result<()> {
    Ok(())
}
