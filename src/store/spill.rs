//! A sorted map for bulk work, which moves to a nameless temporary file once it outgrows its cache.

use std::marker::PhantomData;

use parking_lot::Mutex;
use rusqlite::{Connection, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Cached, Sql, StoreError};

/// Its calls block, so it is for the command line and for threads of their own.
pub struct SpillMap<V> {
    db: Mutex<Connection>,
    values: PhantomData<fn(V) -> V>,
}

/// The part of a key that makes keys sort by this number.
pub fn sortable(number: i64) -> String {
    format!("{:016x}", (number ^ i64::MIN).cast_unsigned())
}

fn checked<T>(result: Sql<T>) -> Result<T, StoreError> {
    result.map_err(|error| StoreError::Unusable { path: std::env::temp_dir(), cause: error.to_string() })
}

fn value<V: DeserializeOwned>(row: &rusqlite::Row) -> Sql<V> {
    serde_json::from_str(row.get_ref(0)?.as_str()?).map_err(|_| rusqlite::Error::InvalidQuery)
}

impl<V: Serialize + DeserializeOwned> SpillMap<V> {
    pub fn new() -> Result<Self, StoreError> {
        let db = checked(Connection::open(""))?;
        checked(db.execute_batch(
            "PRAGMA journal_mode = OFF; CREATE TABLE map (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID; BEGIN",
        ))?;
        Ok(Self { db: Mutex::new(db), values: PhantomData })
    }

    pub fn insert(&self, key: &str, value: &V) -> Result<(), StoreError> {
        let value = serde_json::to_string(value).map_err(|error| StoreError::Fault(error.to_string()))?;
        checked(self.db.lock().run("INSERT OR REPLACE INTO map VALUES (?1, ?2)", [key, &value]).map(drop))
    }

    pub fn get(&self, key: &str) -> Result<Option<V>, StoreError> {
        Ok(checked(self.db.lock().all("SELECT value FROM map WHERE key = ?1", [key], value))?.pop())
    }

    /// The values of the keys that continue `prefix`, in order and up to `size` at a time.
    pub fn pages(
        &self,
        prefix: &str,
        size: u32,
    ) -> impl Iterator<Item = Result<Vec<V>, StoreError>> + use<'_, V> {
        let (mut after, end) = (prefix.to_owned(), format!("{prefix}{}", char::MAX));
        std::iter::from_fn(move || {
            let sql = "SELECT value, key FROM map WHERE key > ?1 AND key < ?2 ORDER BY key LIMIT ?3";
            let mut last = None;
            let page = self.db.lock().all(sql, params![after, end, size], |row| {
                last = Some(row.get(1)?);
                value(row)
            });
            after = last.unwrap_or_else(|| end.clone());
            Some(checked(page)).filter(|page| !page.as_ref().is_ok_and(Vec::is_empty))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_come_in_order_and_keep_to_their_prefix() {
        let map = SpillMap::new().unwrap();
        for (group, number) in [("a", 256), ("b", 0), ("a", -3), ("a", 17), ("aa", 1)] {
            map.insert(&format!("{group} {}", sortable(number)), &number).unwrap();
        }
        assert_eq!(map.pages("a ", 2).map(Result::unwrap).collect::<Vec<_>>(), [vec![-3, 17], vec![256]]);
    }
}
