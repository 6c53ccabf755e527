//! Which forks in history were made from a private chat. Chats are shown to it oldest first.

use std::collections::{HashMap, HashSet};

use super::sources::opencode::transcript::{Head, Message};

#[derive(Default)]
pub struct Forks {
    /// Whether each chat so far is private.
    chats: HashMap<String, bool>,
    /// The same by the time of a chat's first message. On 1.x that is all that ties a fork to its origin.
    families: HashMap<i64, bool>,
}

impl Forks {
    /// Whether this chat is private: by its own switch, or by its origin's unless `is_settled`.
    pub fn is_private(
        &mut self,
        head: &Head,
        messages: &[Message],
        is_settled: bool,
        private: &HashSet<String>,
    ) -> bool {
        let first = messages.iter().find_map(Message::said);
        let inherited = || match (&head.origin, first) {
            (Some(origin), _) => private.contains(origin) || self.chats.get(origin) == Some(&true),
            (None, Some(first)) if head.has_copied(first) => {
                // An origin that this import does not cover may be any chat that it has not seen.
                let is_in_doubt = || private.iter().any(|chat| !self.chats.contains_key(chat));
                self.families.get(&first.created_at).copied().unwrap_or_else(is_in_doubt)
            }
            _ => false,
        };
        let is_private =
            private.contains(head.parent.as_ref().unwrap_or(&head.id)) || !is_settled && inherited();
        self.chats.insert(head.id.clone(), is_private);
        if let Some(first) = first {
            *self.families.entry(first.created_at).or_default() |= is_private;
        }
        is_private
    }
}
