//! Memory for the moment that a tool fails, or first touches a file. It is looked up behind the tool's
//! hook, and the next model step takes what is ready.

use std::sync::Arc;
use std::time::Duration;

use hashlink::LruCache;
use parking_lot::Mutex;
use rusqlite::{Connection, Result};
use tokio::task::JoinHandle;
use tokio::time::{Instant, timeout_at};

use crate::context::ProjectContext;
use crate::fact::{Fact, MemoryItem, Section};
use crate::redact::Redacted;
use crate::retrieve::fixes;
use crate::retrieve::local::from_fact;
use crate::store::destinations::SessionTarget;
use crate::store::{facts, forgotten};
use crate::text::errors::ErrorLine;

pub const TOKENS: usize = 150;
const MOST_IN_A_TURN: u32 = 3;
const PATIENCE: Duration = Duration::from_millis(20);
const MOST_CHATS: usize = 32;

/// What one tool call shows.
pub struct Occasion {
    pub errors: Vec<(ErrorLine, Redacted)>,
    /// From the top of the project.
    pub files: Vec<String>,
}

/// With the screen's revision when they were found.
pub type Found = (Vec<MemoryItem>, i64);

#[derive(Default)]
struct InTurn {
    looking: Vec<JoinHandle<Found>>,
    given: u32,
}

pub struct Hints(Mutex<LruCache<String, InTurn>>);

impl Default for Hints {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(MOST_CHATS)))
    }
}

impl Hints {
    pub fn look_up(
        &self,
        chat: &str,
        occasion: impl Future<Output = Option<(Arc<ProjectContext>, Occasion)>> + Send + 'static,
    ) {
        let mut chats = self.0.lock();
        let mut turn = chats.remove(chat).unwrap_or_default();
        if turn.given < MOST_IN_A_TURN {
            let chat = chat.to_owned();
            turn.looking.push(tokio::spawn(async move {
                let Some((context, occasion)) = occasion.await else { return Found::default() };
                let target = context.target(Some(&chat));
                context.store().read(move |db| find(db, &target, &chat, &occasion)).await.unwrap_or_default()
            }));
        }
        chats.insert(chat.to_owned(), turn);
    }

    /// What is ready, or soon will be. The rest is left for the next step.
    pub async fn take(&self, chat: &str) -> Vec<Found> {
        let looking =
            self.0.lock().get_mut(chat).map(|turn| std::mem::take(&mut turn.looking)).unwrap_or_default();
        let (deadline, mut ready) = (Instant::now() + PATIENCE, Vec::new());
        for mut task in looking {
            match timeout_at(deadline, &mut task).await {
                Ok(found) => ready.extend(found.ok().filter(|(items, _)| !items.is_empty())),
                Err(_) => self
                    .0
                    .lock()
                    .get_mut(chat)
                    .into_iter()
                    .zip([task])
                    .for_each(|(turn, task)| turn.looking.push(task)),
            }
        }
        ready
    }

    /// Says whether the turn has room for one more.
    pub fn count(&self, chat: &str) -> bool {
        self.0.lock().get_mut(chat).is_some_and(|turn| {
            turn.given += 1;
            turn.given <= MOST_IN_A_TURN
        })
    }

    pub fn end_turn(&self, chat: &str) {
        self.0.lock().remove(chat);
    }
}

fn find(db: &Connection, target: &SessionTarget, chat: &str, occasion: &Occasion) -> Result<Found> {
    let resolved = target.find(db)?;
    let mut items = fixes::find(db, &resolved, chat, &occasion.errors)?;
    for file in &occasion.files {
        let name = file.rsplit('/').next().unwrap_or(file);
        let naming = facts::naming_files(db, &target.destination, name)?;
        let about = naming
            .iter()
            .filter(|fact| fact.holds_in(resolved.project) && is_about(fact, file, resolved.project));
        items.extend(about.map(|fact| MemoryItem {
            reason: Some(Redacted::literal("the agent opened a file that it is about")),
            ..from_fact(Section::Saved, fact, resolved.project)
        }));
    }
    Ok((items, forgotten::revision(db)?))
}

/// A path means nothing outside the project where the fact was learnt.
fn is_about(fact: &Fact, file: &str, project: i64) -> bool {
    let holds = |listed: &String| {
        file.strip_prefix(listed.trim_end_matches('/'))
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    let mut paths = fact.content.as_str().split(|c: char| c.is_whitespace() || "`'\"(),;:".contains(c));
    let is_file = |path: &str| {
        let path = path.trim_end_matches('.').trim_start_matches("./");
        path.contains(['.', '/'])
            && file.strip_suffix(path).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    };
    fact.project.is_none_or(|own| own == project) && (fact.files.iter().any(holds) || paths.any(is_file))
}
