//! Where the last real piece of work in a project stopped. It is read from the messages, so that what
//! is forgotten, undone or deleted is never in it.

use std::path::Path;

use rusqlite::{Connection, Result};

use crate::clock;
use crate::context::ProjectContext;
use crate::fact::{MemoryItem, Section};
use crate::redact::Redacted;
use crate::retrieve::question::is_trivial;
use crate::retrieve::remote::ending;
use crate::store::destinations::ResolvedTarget;
use crate::store::local_id::LocalId;
use crate::store::messages::{Kind, Message};
use crate::store::recent_work;
use crate::text::cues::{self, Wording};
use crate::text::notes::{MARK, Note, TO_DO};

/// How many chats are tried, and how much of each is read.
const CHAT_REACH: usize = 24;
const MESSAGE_REACH: u32 = 200;
const MOST_FILES: usize = 6;
const TASK_CHARS: usize = 160;
const LINE_CHARS: usize = 160;
const CLOSING_CHARS: usize = 240;

const PLEASANTRIES: &str = "thanks|thank you|thx|cheers|bye|goodbye|good night|see you|thats all|that is all|good job|nice work|\
    great work|well done|for today|good morning|hello|hi";
const RESUMING: &str = "pick it up|pick up where|where we stopped|where we left|where were we|carry on from|carry on where|continue from";

/// A prompt that sets no work of its own.
fn is_idle(prompt: &str) -> bool {
    let wording = Wording::of(&prompt[..prompt.floor_char_boundary(100)]);
    let is_pleasantry = wording.has(PLEASANTRIES)
        && !crate::text::passages::sentences(prompt).any(|at| cues::is_request(&prompt[at]));
    is_trivial(prompt)
        || prompt.len() < 100 && (is_pleasantry || wording.has(RESUMING))
        || prompt.len() < 24 && wording.opens_with("carry on|keep going|resume")
        || crate::forget::is_spent(prompt)
}

struct Chat(Vec<Message>);

impl Chat {
    fn tasks(&self) -> impl DoubleEndedIterator<Item = &Message> {
        self.0.iter().filter(|message| {
            message.kind == Kind::Prompt && message.key.ends_with(":0") && !is_idle(&message.content)
        })
    }

    fn notes(&self) -> impl DoubleEndedIterator<Item = (&Message, Note<'_>)> {
        self.0
            .iter()
            .filter(|message| message.kind == Kind::Tool)
            .filter_map(|message| Some((message, Note::read(&message.content)?)))
    }

    fn opening(&self) -> Option<String> {
        self.tasks().next().map(|task| cues::opening(&task.content))
    }

    fn is_scripted(&self, others: &[Self]) -> bool {
        let alike = others.iter().filter(|other| other.opening() == self.opening()).count();
        self.tasks().count() == 1 && (alike > 2 || self.tasks().any(|task| cues::assigns_role(&task.content)))
    }

    /// Something was done, or asked for and answered. A lone question is neither.
    fn is_work(&self) -> bool {
        let sets_task = |task: &Message| {
            !cues::asks(&task.content, &Wording::of(&task.content)) && cues::is_request(&task.content)
        };
        let is_answered = self.0.iter().any(|message| message.kind == Kind::Reply);
        self.notes().next().is_some()
            || is_answered && (self.tasks().count() > 1 || self.tasks().any(sets_task))
    }

    /// The last reply before any thanks and goodbyes.
    fn closing(&self) -> Option<&Message> {
        let last_work =
            self.tasks().map(|task| task.id).chain(self.notes().map(|(note, _)| note.id)).max()?;
        let rest = self.0.iter().filter(|message| message.id > last_work);
        rest.take_while(|message| message.kind != Kind::Prompt)
            .filter(|message| message.kind == Kind::Reply)
            .last()
    }
}

/// Work on `branch` comes before later work on any other.
pub fn find(
    db: &Connection,
    context: &ProjectContext,
    resolved: &ResolvedTarget,
    own_chat: &str,
) -> Result<Vec<MemoryItem>> {
    let (mut recent, branch) = (recent_work::recent_chats(db, resolved)?, context.project.branch());
    recent.retain(|chat| chat.id != own_chat);
    recent.sort_by_key(|chat| chat.branch != branch);
    recent.truncate(CHAT_REACH);
    let read = |chat: &recent_work::RecentChat| {
        recent_work::latest(db, resolved.destination, &chat.id, MESSAGE_REACH).map(Chat)
    };
    let mut chats = Vec::new();
    for at in 0..recent.len() {
        // Two more are read ahead, to tell a script by its repeats.
        for next in recent.iter().take(at + 3).skip(chats.len()) {
            chats.push(read(next)?);
        }
        if chats[at].is_work() && !chats[at].is_scripted(&chats) {
            // A chat that only carried on has its task from the one before.
            let task = chats[at..].iter().find_map(|chat| chat.tasks().next());
            return Ok(describe(context, &chats[at], task, recent[at].branch.as_deref()));
        }
    }
    Ok(Vec::new())
}

fn describe(
    context: &ProjectContext,
    chat: &Chat,
    task: Option<&Message>,
    branch: Option<&str>,
) -> Vec<MemoryItem> {
    let line = |source: &Message, label: &str, text: Redacted| MemoryItem {
        origin: Some(LocalId::Message(source.id).to_string()),
        ..MemoryItem::new(Section::HandOff, Redacted::join(&[context.redactor.text(label), text], ": "))
    };
    let plain = |text: &str| context.redactor.text(text).excerpt(LINE_CHARS);
    let day = clock::day(chat.0.last().map_or(0, |message| message.created_at));
    // No branch starts with a dot: a reftable repository keeps the placeholder `.invalid` in `HEAD`.
    let branch = branch.filter(|name| !name.starts_with('.'));
    let heading = format!("Task ({day}{})", branch.map(|name| format!(", on {name}")).unwrap_or_default());
    let mut items = Vec::from_iter(task.map(|task| line(task, &heading, task.content.excerpt(TASK_CHARS))));
    let latest = chat.tasks().next_back().filter(|latest| task.is_some_and(|task| task.id != latest.id));
    items.extend(latest.map(|latest| line(latest, "Last asked", latest.content.excerpt(TASK_CHARS))));

    let (top, mut files) = (context.project.top(), Vec::new());
    for path in chat.notes().rev().flat_map(|(_, note)| note.changed_files()) {
        let path = Path::new(path).strip_prefix(&top).map_or(path.into(), Path::to_string_lossy);
        if !files.contains(&path) && files.len() < MOST_FILES {
            files.push(path);
        }
    }
    let edit = chat.notes().rfind(|(_, note)| note.changed_files().next().is_some());
    items.extend(edit.map(|(source, _)| line(source, "Changed", plain(&files.join(", ")))));

    let passed_later = |failed: &Message, action| {
        chat.notes().any(|(later, note)| later.id > failed.id && note.action == action && !note.has_failed)
    };
    let failing = chat.notes().rfind(|(_, note)| note.has_failed && note.command().is_some());
    let failing = failing.filter(|(source, note)| !passed_later(source, note.action));
    items.extend(
        failing
            .map(|(source, note)| line(source, "Still failing", plain(note.command().unwrap_or_default()))),
    );

    let to_do = chat.notes().rev().find(|(_, note)| note.action.starts_with(TO_DO.trim_end()));
    let open = to_do.and_then(|(source, _)| Some((source, source.content.get(MARK.len() + TO_DO.len()..)?)));
    items.extend(
        open.filter(|(_, list)| !list.is_empty())
            .map(|(source, list)| line(source, "Open to-dos", plain(list))),
    );
    items.extend(
        chat.closing().map(|reply| line(reply, "Your closing words", ending(&reply.content, CLOSING_CHARS))),
    );
    items
}
