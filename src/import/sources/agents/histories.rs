//! Many files as chats. A chat can span files, a file can hold several chats, and forks copy messages.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::lines::{Line, Lines};
use super::log::{Log, Spoken};
use super::{Agent, UNKNOWN_FOLDER, templates};
use crate::capture::text::Part;
use crate::clock;
use crate::config::Environment;
use crate::context::ProjectContext;
use crate::identity::{Project, short_hash};
use crate::import::sources::opencode::transcript::{Head, Message, PART_MARK, Said, Transcript};
use crate::store::messages::Kind;

/// A file that has shown no agent's record by this line is none of theirs.
const LINES_TO_RECOGNISE: usize = 200;

pub struct Scanned {
    /// The numbers of the lines that could not be read, from 0.
    pub damaged: Vec<usize>,
    pub why_empty: Option<&'static str>,
}

struct File {
    path: PathBuf,
    agent: Agent,
    /// Of two files that hold a message, the one that began first, or else ended first, is its original.
    rank: (i64, i64),
    stamp: Stamp,
    /// While the stamp holds, no other line has to be parsed again.
    needed_lines: Vec<usize>,
}

/// A file's length and the time of its last change.
type Stamp = (u64, SystemTime);

pub struct Histories {
    env: Environment,
    files: Vec<File>,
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
            chats: HashMap::new(),
            owners: HashMap::new(),
            hasher: RandomState::new(),
        }
    }

    /// `None` if no agent wrote the file.
    pub fn add(&mut self, path: &Path) -> Result<Option<Scanned>, String> {
        let Some(agent) = recognise(path).map_err(|error| error.to_string())? else { return Ok(None) };
        let Reading { log, stamp, needed_lines, damaged } =
            read(path, agent, None).map_err(|error| error.to_string())?;
        if log.lacks_header {
            let name = agent.name();
            return Err(format!(
                "{name}'s first line, which names the chat and its folder, is damaged or missing"
            ));
        }
        let Some(last) = log.messages.last().filter(|_| !log.is_subagent) else {
            let why =
                if log.is_subagent { "it is a subagent's" } else { "nothing in it was typed or answered" };
            return Ok(Some(Scanned { damaged, why_empty: Some(why) }));
        };
        let (at, rank) = (self.files.len(), (log.began_at.unwrap_or(i64::MAX), last.time));
        self.files.push(File { path: path.into(), agent, rank, stamp, needed_lines });
        for (chat, spoken) in by_part(log.messages) {
            let owner = self.owners.entry(self.hasher.hash_one(&spoken.key)).or_insert(at);
            if rank < self.files[*owner].rank {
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
        Ok(Some(Scanned { damaged, why_empty: None }))
    }

    pub fn heads(&self) -> impl Iterator<Item = &Head> {
        self.chats.values().map(|(head, _)| head)
    }

    /// `None` if the chat is not one of [`Self::heads`].
    pub fn read(&self, chat: &str) -> Option<Result<Transcript, String>> {
        let (head, files) = self.chats.get(chat)?;
        let own = files.iter().map(|&at| {
            self.own_messages(head, at).map_err(|error| format!("{}: {error}", self.files[at].path.display()))
        });
        Some(own.collect::<Result<Vec<_>, _>>().map(|parts| {
            let mut spoken: Vec<_> = parts.into_iter().flatten().collect();
            if files.len() > 1 {
                spoken.sort_by_key(|spoken| spoken.time);
            }
            Transcript { head: head.clone(), messages: messages(head, spoken) }
        }))
    }

    /// A message that was appended since the first reading has no owner, and waits for the next import.
    fn own_messages(&self, head: &Head, at: usize) -> io::Result<Vec<Spoken>> {
        let file = &self.files[at];
        let log = read(&file.path, file.agent, Some(file))?.log;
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

fn recognise(path: &Path) -> io::Result<Option<Agent>> {
    let mut lines = Lines::open(path)?;
    for _ in 0..LINES_TO_RECOGNISE {
        match lines.read()? {
            Some(Line::Record(record)) if let Some(agent) = Agent::that_wrote(&record) => {
                return Ok(Some(agent));
            }
            Some(_) => {}
            None => break,
        }
    }
    Ok(None)
}

struct Reading {
    log: Log,
    stamp: Stamp,
    needed_lines: Vec<usize>,
    damaged: Vec<usize>,
}

fn read(path: &Path, agent: Agent, earlier: Option<&File>) -> io::Result<Reading> {
    let metadata = path.metadata()?;
    let stamp = (metadata.len(), metadata.modified()?);
    let only = earlier.filter(|file| file.stamp == stamp).map(|file| &file.needed_lines);
    let log = Log::new(clock::millis(stamp.1.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()));
    let mut reading = Reading { log, stamp, needed_lines: Vec::new(), damaged: Vec::new() };
    let (mut lines, mut reader) = (Lines::open(path)?, agent.reader());
    for number in 0..only.and_then(|only| only.last()).map_or(usize::MAX, |last| last + 1) {
        if only.is_some_and(|only| only.binary_search(&number).is_err()) {
            lines.skip()?;
            continue;
        }
        match lines.read() {
            Ok(Some(Line::Record(record))) if reader.take(&record, &mut reading.log) => {
                reading.needed_lines.push(number);
            }
            Ok(Some(Line::Record(_) | Line::Nothing)) => {}
            Ok(Some(Line::Damaged)) => reading.damaged.push(number),
            Ok(None) => break,
            // What a compressed file had before it broke off is still good.
            Err(error) if error.raw_os_error().is_none() => {
                reading.damaged.push(number);
                break;
            }
            Err(error) => return Err(error),
        }
    }
    reader.finish(&mut reading.log);
    Ok(reading)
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
