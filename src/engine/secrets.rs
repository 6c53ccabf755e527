//! Learns each chat's secrets, in the order of the host's events. It has a line of its own, so that
//! a model request never waits for a scan, and all that is stored does.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::future::OptionFuture;
use serde_json::Value;
use tokio::time::{Instant, timeout};

use super::Engine;
use crate::capture::earlier;
use crate::context::secrets::{Found, Known, Novelty, Shapes};
use crate::import::sources::opencode::transcript::Message;
use crate::redact::Redactor;
use crate::store::chats::{self, Chat};
use crate::text::json;
use crate::threads::{QUICK_SCAN_BYTES, off_thread};

const SHAPES_WAIT: Duration = Duration::from_millis(500);
/// Of a longer history, the newest is scanned. The shapes stand in for the rest.
const LONGEST_HISTORY_SCAN: Duration = Duration::from_secs(1);

/// When the text to learn from was said.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Occasion {
    /// Another process may have carried the chat on since its last turn here.
    TurnStart,
    InTurn,
    History,
}

impl Engine {
    /// Learns what `find` finds in about `bytes` of text, and gives the chat's secrets as they then stand.
    pub(super) fn learn<F>(
        self: &Arc<Self>,
        chat: &Chat,
        occasion: Occasion,
        bytes: usize,
        find: F,
    ) -> impl Future<Output = Arc<Known>> + use<F>
    where
        F: FnOnce(&Redactor) -> Vec<Found> + Send + 'static,
    {
        let (engine, queued, chat) = (self.clone(), self.scans.join(), chat.root().to_owned());
        async move {
            let _ticket = queued.await;
            let earlier = engine.secrets.take(&chat);
            let looks = earlier.is_none() || occasion == Occasion::TurnStart;
            let mut known = earlier.unwrap_or_default();
            let stored = if looks { engine.stored_shapes(&chat).await } else { known.shapes().clone() };
            let values = known.value_count();
            let context =
                looks.then(|| engine.loader.load().ok()).flatten().or_else(|| engine.loader.latest());
            let before = stored.clone();
            let redactor = context.as_ref().map(|context| context.redactor.clone()).unwrap_or_default();
            let novelty = if occasion == Occasion::History { Novelty::InHistory } else { Novelty::JustSaid };
            let scan = move || {
                let (found, secrets) = (find(&redactor), Arc::make_mut(&mut known));
                secrets.expect(&stored);
                secrets.learn(&found, novelty);
                known
            };
            let known = if bytes < QUICK_SCAN_BYTES { scan() } else { off_thread(scan).await };
            engine.secrets.put(chat.clone(), known.clone());
            if known.value_count() > values {
                engine.redact_earlier(chat.clone(), known.clone());
            }
            if *known.shapes() != before && context.is_some() {
                let shapes: Vec<_> =
                    known.shapes().iter().map(|(shape, count)| ((*shape).into(), *count)).collect();
                let store = &engine.loader.services.store;
                drop(store.write_with_retry(0, move |db| chats::add_secret_shapes(db, &chat, &shapes)));
            }
            known
        }
    }

    /// Takes the chat's secret values out of what it stored before they were known to be secret.
    fn redact_earlier(self: &Arc<Self>, chat: String, known: Arc<Known>) {
        let (engine, queued) = (self.clone(), self.events.join());
        tokio::spawn(async move {
            let (ticket, store) = (queued.await, &engine.loader.services.store);
            let has_changed = Arc::new(AtomicBool::new(false));
            let changed = has_changed.clone();
            let written = store.may_hold_rows().then(|| {
                store.write_with_retry(0, move |db| {
                    earlier::redact(db, &chat, &known).map(|any| changed.store(any, Ordering::Relaxed))
                })
            });
            drop(ticket);
            OptionFuture::from(written).await;
            if has_changed.load(Ordering::Relaxed) {
                drop(store.erase_deleted());
                engine.indexer.wake();
                engine.sender.wake_conclusions();
            }
        });
    }

    /// The chat's secrets, once all that came before has been scanned.
    pub(super) fn known(self: &Arc<Self>, chat: &Chat) -> impl Future<Output = Arc<Known>> + use<> {
        self.learn(chat, Occasion::InTurn, 0, |_| Vec::new())
    }

    async fn stored_shapes(&self, chat: &str) -> Shapes {
        let (store, chat) = (&self.loader.services.store, chat.to_owned());
        if !store.path().exists() {
            return Shapes::new();
        }
        let read =
            store.unless_upgrading(Instant::now(), store.read(move |db| chats::secret_shapes(db, &chat)));
        let shapes = timeout(SHAPES_WAIT, read).await.ok().flatten().and_then(Result::ok);
        shapes.into_iter().flatten().map(|(shape, count)| (shape.into(), count)).collect()
    }

    /// Learns from messages in the form of the host's exports, as a JSON list.
    pub fn read_history(self: &Arc<Self>, chat: &Chat, history: String) -> impl Future<Output = ()> + use<> {
        let learnt = self.learn(chat, Occasion::History, history.len(), move |redactor| {
            let (messages, began) = (json::parse::<Vec<Value>>(&history).unwrap_or_default(), Instant::now());
            let in_time = messages.into_iter().rev().take_while(|_| began.elapsed() < LONGEST_HISTORY_SCAN);
            let messages = in_time.filter_map(|message| serde_json::from_value::<Message>(message).ok());
            let mut found: Vec<_> = messages.map(|message| message.secrets(redactor)).collect();
            // What is public beside a passage depends on which came first.
            found.reverse();
            found.into_iter().flatten().collect()
        });
        async { drop(learnt.await) }
    }
}
