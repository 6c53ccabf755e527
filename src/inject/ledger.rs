//! What each chat has been given. The store is the record; a change is also held here until the
//! store has taken it, so that a slow or full disk cannot alter a request that was already made.

use std::sync::Arc;

use hashlink::LruCache;
use parking_lot::Mutex;
use rusqlite::Connection;

use crate::store::Store;
use crate::store::injected::{self, Injected};

const MOST_UNSAVED: usize = 64;

#[derive(Clone)]
pub struct Ledger(Arc<Mutex<LruCache<String, Arc<Injected>>>>);

impl Default for Ledger {
    fn default() -> Self {
        Self(Arc::new(Mutex::new(LruCache::new(MOST_UNSAVED))))
    }
}

impl Ledger {
    /// Ask before reading the store: `None` means that the store is up to date.
    pub fn unsaved(&self, chat: &str) -> Option<Injected> {
        self.0.lock().get(chat).map(|injected| Injected::clone(injected))
    }

    /// Records a new snapshot or turn.
    pub fn record(&self, store: &Store, chat: &str, injected: Injected) {
        self.save(store, chat, injected, injected::record);
    }

    /// Replaces the record. With no snapshot, the chat starts afresh.
    pub fn rewrite(&self, store: &Store, chat: &str, injected: Injected) {
        self.save(store, chat, injected, injected::rewrite);
    }

    fn save(
        &self,
        store: &Store,
        chat: &str,
        injected: Injected,
        write: fn(&Connection, &str, &Injected) -> rusqlite::Result<()>,
    ) {
        let (ledger, chat, injected) = (self.clone(), chat.to_owned(), Arc::new(injected));
        self.0.lock().insert(chat.clone(), injected.clone());
        let (id, stored) = (chat.clone(), injected.clone());
        let kept = store.write_with_retry(injected.facts().map(|fact| fact.content.len()).sum(), move |db| {
            write(db, &id, &stored)
        });
        tokio::spawn(async move {
            if kept.await.is_ok() {
                let mut unsaved = ledger.0.lock();
                if unsaved.peek(&chat).is_some_and(|latest| Arc::ptr_eq(latest, &injected)) {
                    unsaved.remove(&chat);
                }
            }
        });
    }
}
