//! Once memory has been brought down from Honcho, each chat's start brings a little more.

use std::sync::Arc;

use hashlink::LruCache;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::pull::Pull;
use crate::context::ProjectContext;
use crate::context::consent::{self, Use};
use crate::honcho::PAGE;
use crate::import::selection::Selection;
use crate::memory::Result;
use crate::store::chats::Chat;
use crate::store::pulls;

/// With one page of sessions, these make eight requests.
const CONCLUSION_PAGES: usize = 1;
const MESSAGE_PAGES: u32 = 6;
const CHATS_REMEMBERED: usize = 512;

pub struct CatchUp {
    started: Mutex<LruCache<String, ()>>,
    running: Arc<tokio::sync::Mutex<()>>,
}

impl Default for CatchUp {
    fn default() -> Self {
        Self { started: Mutex::new(LruCache::new(CHATS_REMEMBERED)), running: Arc::default() }
    }
}

impl CatchUp {
    /// Only a chat's first call starts anything, and nobody waits for that.
    pub fn for_chat(&self, context: &Arc<ProjectContext>, chat: &Chat, stop: &CancellationToken) {
        let is_allowed = context.allows(Use::Save).is_ok();
        if !is_allowed
            || context.honcho.is_none()
            || context.is_unreachable()
            || self.started.lock().insert(chat.root().into(), ()).is_some()
        {
            return;
        }
        let (context, chat, running) = (context.clone(), chat.clone(), self.running.clone());
        tokio::spawn(stop.clone().run_until_cancelled_owned(async move {
            let _alone = running.lock().await;
            if let Err(error) = catch_up(&context, chat).await {
                context.notices().record(&format!("memory was not brought up to date from Honcho: {error}"));
            }
        }));
    }
}

async fn catch_up(context: &Arc<ProjectContext>, chat: Chat) -> Result<()> {
    let (target, destination) = (context.target(Some(&chat.id)), context.destination.clone());
    let read = context.store().read(move |db| {
        let listed = pulls::sessions_listed(db, destination.find(db)?)?;
        let is_wanted =
            consent::in_chat(db, &chat)?.is_ok() && destination.quiet_until(db)? <= crate::clock::now();
        Ok(listed.filter(|_| is_wanted))
    });
    let Some(listed) = read.await? else { return Ok(()) };
    let pull = Pull::new(context.clone(), &Selection::default(), false)?.without_retries();
    // New sessions are listed last.
    pull.sessions(listed as usize / PAGE + 1).await?;
    let due = context.store().read(move |db| {
        let here = target.find(db)?;
        pulls::most_due(db, here.destination, &here.session, here.project, MESSAGE_PAGES)
    });
    let mut left = MESSAGE_PAGES as usize;
    for session in due.await? {
        left -= pull.messages(&session, left).await?;
    }
    pull.conclusions(CONCLUSION_PAGES).await
}
