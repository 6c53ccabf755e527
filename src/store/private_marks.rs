//! An empty file for each private chat, beside the store's folder. A new store takes them in, so
//! that deleting the store makes no chat public.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use url::form_urlencoded;

use super::{Cached, Sql};
use crate::private_files;

fn folder(db: &Connection) -> Option<PathBuf> {
    let mut name = Path::new(db.path().filter(|path| !path.is_empty())?).parent()?.as_os_str().to_owned();
    name.push("-private-chats");
    Some(name.into())
}

/// The store is the record, so a file that cannot be changed fails nothing.
pub(super) fn set(db: &Connection, chat: &str, private: bool) {
    let name: String = form_urlencoded::byte_serialize(chat.as_bytes()).collect();
    if let Some(file) = folder(db).map(|folder| folder.join(name)) {
        let _ = if private { private_files::open(&file).map(drop) } else { fs::remove_file(file) };
    }
}

/// For a store that is new, or of a format that had no such files.
pub(super) fn reconcile(db: &Connection) -> Sql<()> {
    for chat in db.all("SELECT id FROM private_chats", [], |row| row.get::<_, String>(0))? {
        set(db, &chat, true);
    }
    for file in folder(db).and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten() {
        for (chat, _) in form_urlencoded::parse(file.file_name().as_encoded_bytes()) {
            db.run("INSERT OR IGNORE INTO private_chats VALUES (?1)", [&*chat])?;
        }
    }
    Ok(())
}
