//! Many files as chats. A chat can span files, a file can hold several chats, and forks copy messages.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::log::Spoken;
use super::scan::{File, Scan};
use super::{Agent, UNKNOWN_FOLDER, templates};
use crate::capture::text::Part;
use crate::clock;
use crate::config::Environment;
use crate::context::ProjectContext;
use crate::context::secrets::Known;
use crate::identity::{Project, short_hash};
use crate::import::sources::opencode::transcript::{Head, Message, PART_MARK, Said, Transcript};
use crate::store::messages::Kind;

pub struct Histories {
    env: Environment,
    /// Of two files that hold a message, the original is the one that began first, or else ended first.
    files: Vec<(File, (i64, i64))>,
    /// By chat: those of its own files and of its subagents'.
    secrets: HashMap<String, Vec<Arc<Known>>>,
    /// For each fork, the chat that it was made from.
    origins: HashMap<String, String>,
    /// With each the files that it is in.
    chats: HashMap<String, (Head, Vec<usize>)>,
    /// From the hash of a message's key to its original's file.
    owners: HashMap<u64, usize>,
    hasher: RandomState,
}

impl Histories {
    pub fn new(context: &ProjectContext) -> Self {
        Self {
            env: context.services.config.env().clone(),
            files: Vec::new(),
            secrets: HashMap::new(),
            origins: HashMap::new(),
            chats: HashMap::new(),
            owners: HashMap::new(),
            hasher: RandomState::new(),
        }
    }

    /// Says why the file gives no message, if it gives none.
    pub fn add(&mut self, Scan { file, log, secrets, .. }: Scan) -> Result<Option<&'static str>, String> {
        let agent = file.agent;
        if log.lacks_header {
            let name = agent.name();
            return Err(format!(
                "{name}'s first line, which names the chat and its folder, is damaged or missing"
            ));
        }
        if !secrets.is_empty() {
            let secrets = Arc::new(secrets);
            log.chats
                .iter()
                .for_each(|chat| self.secrets.entry(chat.clone()).or_default().push(secrets.clone()));
        }
        self.origins.extend(log.fork.clone());
        let Some(last) = log.messages.last().filter(|_| !log.is_subagent) else {
            let why =
                if log.is_subagent { "it is a subagent's" } else { "nothing in it was typed or answered" };
            return Ok(Some(why));
        };
        let (at, rank) = (self.files.len(), (log.began_at.unwrap_or(i64::MAX), last.time));
        self.files.push((file, rank));
        for (chat, spoken) in by_part(log.messages) {
            let owner = self.owners.entry(self.hasher.hash_one(&spoken.key)).or_insert(at);
            if rank < self.files[*owner].1 {
                *owner = at;
            }
            let (head, files) = self.chats.entry(chat).or_insert_with_key(|id| {
                let head = Head { repository: log.repository.clone(), ..head(id, agent, &spoken) };
                (head, Vec::new())
            });
            (head.created_at, head.updated_at) =
                (head.created_at.min(spoken.time), head.updated_at.max(spoken.time));
            head.branches.insert(spoken.setting.branch);
            if files.last() != Some(&at) {
                files.push(at);
            }
        }
        Ok(None)
    }

    pub fn heads(&self) -> impl Iterator<Item = &Head> {
        self.chats.values().map(|(head, _)| head)
    }

    /// `None` if the chat is not one of [`Self::heads`].
    pub fn read(&self, chat: &str) -> Option<Result<Transcript, String>> {
        let (head, files) = self.chats.get(chat)?;
        let own = files.iter().map(|&at| {
            self.own_messages(head, at)
                .map_err(|error| format!("{}: {error}", self.files[at].0.path.display()))
        });
        Some(own.collect::<Result<Vec<_>, _>>().map(|parts| {
            let mut spoken: Vec<_> = parts.into_iter().flatten().collect();
            if files.len() > 1 {
                spoken.sort_by_key(|spoken| spoken.time);
            }
            let mut messages = messages(head, spoken);
            // A fork may quote what only its origin's file shows.
            let lineage = std::iter::successors(Some(head.whole_chat()), |chat| {
                self.origins.get(*chat).map(String::as_str)
            });
            let secrets =
                lineage.take(self.origins.len() + 1).filter_map(|chat| self.secrets.get(chat)).flatten();
            messages.extend(secrets.cloned().map(Message::Secrets));
            Transcript { head: head.clone(), messages }
        }))
    }

    /// A message that was appended since the first reading has no owner, and waits for the next import.
    fn own_messages(&self, head: &Head, at: usize) -> io::Result<Vec<Spoken>> {
        let file = &self.files[at].0;
        let log = file.read_again()?;
        let templates = templates::load(file.agent, &file.agent.home(&self.env), &file.path, &head.directory);
        let mut seen = HashSet::new();
        let own = by_part(log.messages).filter(|(chat, spoken)| {
            let key = self.hasher.hash_one(&spoken.key);
            seen.insert(key) && *chat == head.id && self.owners.get(&key) == Some(&at)
        });
        let as_typed = own.map(|(_, spoken)| match templates.command(&spoken.text) {
            Some(command) if spoken.kind == Kind::Prompt => Spoken { text: command, ..spoken },
            _ => spoken,
        });
        Ok(as_typed.collect())
    }
}

/// Each message with the id of its part of its chat. A chat that moves to another project goes on as another part.
fn by_part(messages: Vec<Spoken>) -> impl Iterator<Item = (String, Spoken)> {
    let mut current = messages.iter().find_map(|spoken| spoken.setting.directory.clone());
    let mut homes = Vec::<PathBuf>::new();
    let mut home_of = HashMap::<PathBuf, usize>::new();
    messages.into_iter().map(move |mut spoken| {
        current = spoken.setting.directory.take().or(current.take());
        let directory =
            spoken.setting.directory.insert(current.clone().unwrap_or_else(|| UNKNOWN_FOLDER.into()));
        let home = *home_of.entry(directory.clone()).or_insert_with(|| {
            homes.iter().position(|home| is_one_project(home, directory)).unwrap_or_else(|| {
                homes.push(directory.clone());
                homes.len() - 1
            })
        });
        let chat = &spoken.setting.chat;
        let id = match home {
            0 => chat.clone(),
            _ => format!("{chat}{PART_MARK}{}", short_hash(&homes[home].to_string_lossy())),
        };
        (id, spoken)
    })
}

/// An agent's shell wanders through subfolders, which may be gone by now.
fn is_one_project(home: &Path, directory: &Path) -> bool {
    let [first, other] = [home, directory].map(|folder| Project::locate(folder, folder));
    first.path() == other.path()
        || (directory.starts_with(home) || home.starts_with(directory)) && !other.root().join(".git").exists()
}

fn head(id: &str, agent: Agent, first: &Spoken) -> Head {
    let directory = first.setting.directory.clone().unwrap_or_default();
    Head {
        id: id.into(),
        title: format!("{} chat of {}", agent.name(), clock::day(first.time)),
        worktree: directory.clone(),
        directory,
        agent: Some(agent),
        created_at: first.time,
        updated_at: first.time,
        ..Head::default()
    }
}

/// Each stay in a folder is marked, since a subfolder can be excluded by itself.
fn messages(head: &Head, spoken: Vec<Spoken>) -> Vec<Message> {
    let (mut messages, mut directory) = (Vec::new(), head.directory.clone());
    for Spoken { key, kind, text, time, setting } in spoken {
        if let Some(next) = setting.directory.filter(|next| *next != directory) {
            messages.push(Message::MovedFrom(std::mem::replace(&mut directory, next)));
        }
        let parts = vec![Part { text, synthetic: false, ignored: false }];
        let said = Said { id: key, created_at: time, parts, branch: setting.branch, ..Said::default() };
        messages.push(if kind == Kind::Prompt { Message::Prompt(said) } else { Message::Reply(said) });
    }
    messages.extend((directory != head.directory).then_some(Message::MovedFrom(directory)));
    messages
}
