//! The chats that are running in this directory, and their replies so far.
//!
//! Events about any other chat are ignored. That keeps out other directories' events, and the
//! history that a fork replays.

use hashlink::LruCache;
use parking_lot::Mutex;

use crate::clock;
use crate::store::chats::Chat;

const MOST_CHATS: usize = 256;

#[derive(Clone)]
pub struct Turn {
    pub chat: Chat,
    /// The id of its prompt.
    pub id: String,
    /// For a subagent, the turn that it works for.
    pub works_for: Option<String>,
    pub tool_calls: u32,
}

impl Turn {
    /// Of its latest tool call. Some providers number their calls from zero in every step, so this counts
    /// within the turn.
    pub fn note_id(&self) -> String {
        format!("{}/tool-{}", self.id, self.tool_calls)
    }

    /// The turn of the person's own chat.
    pub fn root_id(&self) -> &str {
        self.works_for.as_ref().unwrap_or(&self.id)
    }
}

/// The text of one model step.
pub struct Reply {
    /// The one that it began in, which another prompt may have overtaken.
    pub turn: Turn,
    pub id: String,
    parts: Vec<(String, String)>,
}

impl Reply {
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().map(|(_, text)| text.as_str())
    }
}

struct Running {
    turn: Turn,
    answering: bool,
    turns_ended: u32,
    replies: Vec<Reply>,
}

/// What a turn leaves when it ends.
pub struct Ended {
    pub turn: Turn,
    /// Replies that were cut short.
    pub replies: Vec<Reply>,
    /// How many of the chat's turns have ended here.
    pub count: u32,
}

pub struct LiveChats(Mutex<LruCache<String, Running>>);

impl Default for LiveChats {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(MOST_CHATS)))
    }
}

impl LiveChats {
    /// Starts the turn of `prompt_id`. Without one, as when a host resumes a turn, carries on.
    pub fn open(&self, chat: Chat, prompt_id: Option<String>) -> Turn {
        let mut chats = self.0.lock();
        let works_for = chat.parent.as_ref().and_then(|root| Some(chats.get(root)?.turn.id.clone()));
        let earlier = chats.remove(&chat.id);
        let turn = match (prompt_id, &earlier) {
            (None, Some(earlier)) => earlier.turn.clone(),
            (id, _) => {
                let id = id.unwrap_or_else(|| format!("{}@{}", chat.id, clock::now()));
                Turn { chat, id, works_for, tool_calls: 0 }
            }
        };
        let (turns_ended, replies) =
            earlier.map(|earlier| (earlier.turns_ended, earlier.replies)).unwrap_or_default();
        chats.insert(
            turn.chat.id.clone(),
            Running { turn: turn.clone(), answering: true, turns_ended, replies },
        );
        turn
    }

    pub fn latest_turn(&self, chat: &str) -> Option<Turn> {
        self.0.lock().get(chat).map(|running| running.turn.clone())
    }

    pub fn count_tool_call(&self, chat: Chat) -> Turn {
        let mut turn = self.open(chat, None);
        if let Some(running) = self.0.lock().get_mut(&turn.chat.id) {
            running.turn.tool_calls += 1;
            turn.tool_calls = running.turn.tool_calls;
        }
        turn
    }

    /// A subagent answers the agent, not the user, so only its final report is kept, as its parent's.
    pub fn add_text(&self, chat: &str, message_id: String, part_id: String, text: String) {
        let mut chats = self.0.lock();
        let Some(running) = chats.get_mut(chat).filter(|running| running.turn.chat.parent.is_none()) else {
            return;
        };
        let Some(reply) = running.replies.iter_mut().find(|reply| reply.id == message_id) else {
            return running.replies.push(Reply {
                turn: running.turn.clone(),
                id: message_id,
                parts: vec![(part_id, text)],
            });
        };
        match reply.parts.iter_mut().find(|(id, _)| *id == part_id) {
            Some(part) => part.1 = text,
            None => reply.parts.push((part_id, text)),
        }
    }

    pub fn take_reply(&self, chat: &str, message_id: &str) -> Option<Reply> {
        let mut chats = self.0.lock();
        let running = chats.get_mut(chat)?;
        let at = running.replies.iter().position(|reply| reply.id == message_id)?;
        Some(running.replies.remove(at))
    }

    /// `None` if the turn has ended already; OpenCode 1.x can say so twice.
    pub fn end(&self, chat: &str) -> Option<Ended> {
        let mut chats = self.0.lock();
        let running =
            chats.get_mut(chat).filter(|running| running.answering || !running.replies.is_empty())?;
        running.turns_ended += u32::from(std::mem::take(&mut running.answering));
        let replies = std::mem::take(&mut running.replies);
        Some(Ended { turn: running.turn.clone(), replies, count: running.turns_ended })
    }

    pub fn is_answering(&self) -> bool {
        self.0.lock().iter().any(|(_, running)| running.answering)
    }

    pub fn ids(&self) -> Vec<String> {
        self.0.lock().iter().map(|(id, _)| id.clone()).collect()
    }

    pub fn remove(&self, chat: &str) {
        self.0.lock().remove(chat);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn does_not_grow_with_finished_chats() {
        let live = LiveChats::default();
        for number in 0..5_000 {
            let id = format!("chat{number}");
            live.open(Chat { id: id.clone(), parent: None }, Some("prompt".into()));
            live.add_text(&id, "reply".into(), "0".into(), "text".into());
            assert_eq!(live.end(&id).unwrap().replies.len(), 1);
            assert!(live.end(&id).is_none());
        }
        assert_eq!(live.ids().len(), MOST_CHATS);
    }
}
