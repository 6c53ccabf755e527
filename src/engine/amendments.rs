//! The host's events that change a chat's past: forks, undo and deletion.

use std::sync::Arc;

use futures_util::FutureExt;
use rusqlite::Connection;

use super::Engine;
use crate::store::{chats, undo};
use crate::{clock, forget};

impl Engine {
    /// The fork's switch is in the store when this returns.
    pub fn forked(self: &Arc<Self>, chat: String, origins: Vec<String>) -> impl Future<Output = ()> + use<> {
        let (engine, queued) = (self.clone(), self.events.join());
        async move {
            let ticket = queued.await;
            let inherited = engine
                .loader
                .services
                .store
                .write_with_retry(0, move |db| chats::inherit(db, &chat, &origins));
            drop(ticket);
            let _ = inherited.await;
        }
    }

    pub fn undone(self: &Arc<Self>, chat: String, first: Option<String>) -> impl Future<Output = ()> + use<> {
        self.amend(chat, false, move |db, chat| undo::move_to(db, chat, first.as_deref()))
    }

    pub fn message_removed(
        self: &Arc<Self>,
        chat: String,
        id: String,
        with_later: bool,
    ) -> impl Future<Output = ()> + use<> {
        self.amend(chat, true, move |db, chat| undo::remove(db, chat, &id, with_later))
    }

    pub fn chat_deleted(self: &Arc<Self>, chat: String) -> impl Future<Output = ()> + use<> {
        self.live.remove(&chat);
        self.secrets.take(&chat);
        self.amend(chat, true, chats::delete)
    }

    /// Changes what is stored already. It works while memory is paused or off, too.
    fn amend<F>(self: &Arc<Self>, chat: String, erases: bool, change: F) -> impl Future<Output = ()> + use<F>
    where
        F: Fn(&Connection, &str) -> rusqlite::Result<()> + Send + 'static,
    {
        let (engine, queued) = (self.clone(), self.events.join());
        async move {
            let _ticket = queued.await;
            let store = &engine.loader.services.store;
            if store.may_hold_rows() {
                let settle_ms = clock::millis(engine.loader.services.timings.settle);
                let changed = store.write_with_retry(0, move |db| {
                    change(db, &chat).and_then(|()| forget::undo::follow(db, &chat, settle_ms))
                });
                drop(erases.then(|| store.erase_deleted()));
                let sender = engine.sender.clone();
                engine.commit(changed.inspect(move |_| sender.wake_conclusions())).await;
            }
        }
    }
}
