//! Delivers what the store has queued, behind the hooks and exactly once.
//!
//! Honcho has no idempotency, and a dropped connection does not cancel a write. So an attempt is
//! marked on disk before it starts, and a marked row is looked up before it is sent again.

mod attempts;
mod bisect;
mod conclusions;
mod deleted_elsewhere;
mod lane;
mod marks;
mod messages;
mod sessions;
mod traces;

use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Once};
use std::time::Duration;

use hashlink::LruCache;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use self::conclusions::ConclusionLane;
pub use self::lane::try_lock;
use self::lane::{Lane, Trouble};
use self::marks::MarkLane;
use self::messages::MessageLane;
use self::sessions::Sessions;
use crate::context::{Channel, ContextLoader, ProjectContext};
use crate::honcho::HonchoError;
use crate::identity::Id;
use crate::store::outbox;

const CHATS_REMEMBERED: usize = 256;

pub const LANES: [&str; 3] = [MessageLane::NAME, ConclusionLane::NAME, MarkLane::NAME];

pub struct Sender {
    loader: Arc<ContextLoader>,
    sessions: Arc<Sessions>,
    messages: Arc<MessageLane>,
    ceiling: Arc<AtomicI64>,
    wakes: [Arc<Notify>; 3],
    started: Once,
    /// The chats whose start has had its check for deletions.
    checked: Mutex<LruCache<String, ()>>,
    stop: CancellationToken,
}

impl Sender {
    /// Nothing runs until the first wake.
    pub fn new(loader: Arc<ContextLoader>, stop: CancellationToken) -> Self {
        let (sessions, ceiling) = (Arc::new(Sessions::default()), Arc::new(AtomicI64::new(0)));
        let wakes: [Arc<Notify>; 3] = Default::default();
        Self {
            loader,
            messages: Arc::new(MessageLane::new(sessions.clone(), ceiling.clone(), wakes[2].clone())),
            sessions,
            ceiling,
            wakes,
            started: Once::new(),
            checked: Mutex::new(LruCache::new(CHATS_REMEMBERED)),
            stop,
        }
    }

    fn start(&self, lane: Arc<impl Lane>, number: usize) {
        let run = lane::run(lane, self.loader.clone(), self.wakes[number].clone(), self.stop.clone());
        tokio::spawn(self.stop.clone().run_until_cancelled_owned(run));
    }

    fn wake(&self, lane: usize) {
        self.started.call_once(|| {
            self.start(self.messages.clone(), 0);
            self.start(Arc::new(ConclusionLane), 1);
            self.start(Arc::new(MarkLane), 2);
        });
        self.wakes[lane].notify_one();
    }

    /// Sends the messages that `writeFrequency` lets go.
    pub fn wake_messages(&self) {
        self.wake(0);
    }

    /// Sends conclusions, deletions and marks.
    pub fn wake_conclusions(&self) {
        self.wake(1);
        self.wake(2);
    }

    /// Once for each chat, looks in the background for conclusions that were deleted in Honcho.
    pub fn follow_deletions(self: &Arc<Self>, context: Arc<ProjectContext>, chat: &str) {
        let Some(honcho) = context.honcho.clone().filter(|_| !context.is_down(Channel::Recall)) else {
            return;
        };
        if self.checked.lock().insert(chat.to_owned(), ()).is_some() {
            return;
        }
        let sender = self.clone();
        tokio::spawn(self.stop.clone().run_until_cancelled_owned(async move {
            match Box::pin(deleted_elsewhere::check(&context, &honcho)).await {
                Ok(()) => sender.wake_conclusions(),
                Err(_) if sender.stop.is_cancelled() => {}
                Err(trouble) => {
                    context.notices().record(&format!("the check for deletions failed: {trouble}"));
                }
            }
        }));
    }

    /// Why Honcho keeps refusing a session, while it does.
    pub fn refusal(&self, session: &Id) -> Option<HonchoError> {
        self.sessions.refusal(session)
    }

    /// Lets go everything that was handed to the store before this call, whatever `writeFrequency` says.
    pub fn release(self: &Arc<Self>) -> impl Future<Output = ()> + use<> {
        let (sender, newest) = (self.clone(), self.loader.services.store.write(outbox::newest));
        async move {
            sender.ceiling.fetch_max(newest.await.unwrap_or(0), Ordering::Relaxed);
            sender.wake_messages();
            sender.wake_conclusions();
        }
    }

    /// Releases everything and waits until it is sent, by any process, or until delivery is failing.
    /// The caller sets the time limit.
    pub async fn flush(self: &Arc<Self>) {
        self.release().await;
        while self.is_busy().await.unwrap_or(false) {
            tokio::time::sleep(Duration::from_millis(15)).await;
        }
    }

    async fn is_busy(&self) -> Result<bool, Trouble> {
        let Some(context) = self.loader.load().ok().filter(|context| context.honcho.is_some()) else {
            return Ok(false);
        };
        let destination = lane::destination_of(&context).await?.0;
        Ok(is_busy(&*self.messages, &context, destination).await?
            || is_busy(&ConclusionLane, &context, destination).await?
            || is_busy(&MarkLane, &context, destination).await?)
    }
}

async fn is_busy<L: Lane>(lane: &L, context: &ProjectContext, destination: i64) -> Result<bool, Trouble> {
    Ok(!context.is_down(L::CHANNEL) && !lane.due(context, destination).await?.is_empty())
}
