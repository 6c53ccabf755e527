//! The parts of the store's migrations that need rules from above it.

use rusqlite::{Connection, Result};

use crate::{forget, inject};

pub fn finish(db: &Connection, format: u32) -> Result<()> {
    if format == 2 {
        forget::migration::apply_format_1(db)?;
        inject::migration::keep_format_1_blocks(db)?;
    }
    Ok(())
}
