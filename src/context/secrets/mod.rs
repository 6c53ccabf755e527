//! Each chat's known secrets. What redaction finds once in a chat is redacted wherever it recurs there.
//!
//! They are held in memory alone. After a restart they are learnt again from the host's history.

mod common_words;
mod evidence;
mod known;
mod names;
mod numbers;
mod passages;
mod shapes;
#[cfg(test)]
mod tests;
mod values;
mod words;

use std::sync::Arc;

pub use evidence::{Evidence, Found};
use hashlink::LruCache;
pub use known::{Known, Novelty};
use parking_lot::Mutex;
pub use shapes::Shapes;

const MOST_CHATS: usize = 512;

/// By the person's own chat, which its subagents share.
pub struct ChatSecrets(Mutex<LruCache<String, Arc<Known>>>);

impl Default for ChatSecrets {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(MOST_CHATS)))
    }
}

impl ChatSecrets {
    /// Takes them out, so that they can be added to without a copy.
    pub fn take(&self, chat: &str) -> Option<Arc<Known>> {
        self.0.lock().remove(chat)
    }

    pub fn put(&self, chat: String, known: Arc<Known>) {
        self.0.lock().insert(chat, known);
    }
}
