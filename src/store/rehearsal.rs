//! A dry run makes the real writes, and takes them back.

use rusqlite::Connection;

use super::Sql;

/// Runs `work`, and with `is_rehearsal` takes its writes back.
pub fn rehearsing<T>(db: &Connection, is_rehearsal: bool, work: impl FnOnce() -> Sql<T>) -> Sql<T> {
    if !is_rehearsal {
        return work();
    }
    db.execute_batch("SAVEPOINT rehearsal")?;
    let outcome = work()?;
    db.execute_batch("ROLLBACK TO rehearsal; RELEASE rehearsal")?;
    Ok(outcome)
}
