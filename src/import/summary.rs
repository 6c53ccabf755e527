//! What an import would do, or did.

use std::collections::BTreeSet;

use serde::{Serialize, Serializer};

use super::{Confirmed, Stop};
use crate::clock;
use crate::identity::Id;

#[derive(Serialize, Default)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub dry_run: bool,
    /// `None` when memory is local only.
    pub destination: Option<ShownDestination>,
    pub total: Tally,
    pub projects: Vec<ProjectSummary>,
    pub conclusions: Conclusions,
    /// Messages that Honcho has and local recall lacks.
    pub only_in_honcho: usize,
    /// Of the excluded messages, the prompts that restate a forgotten fact.
    pub restating: usize,
    /// Messages that this run saw into Honcho, or when local only into the store.
    pub imported: usize,
    pub failures: Vec<Failure>,
    pub notes: Vec<String>,
    /// What ended the import early.
    #[serde(serialize_with = "message")]
    pub stopped: Option<Stop>,
}

#[derive(Serialize, serde::Deserialize, Clone, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct ShownDestination {
    pub endpoint: String,
    pub workspace: String,
    pub user_peer: String,
}

#[derive(Serialize)]
pub struct ProjectSummary {
    pub path: String,
    /// Where its new messages go.
    pub sessions: BTreeSet<Id>,
    #[serde(flatten)]
    pub tally: Tally,
}

#[derive(Serialize, Default)]
#[serde(rename_all = "camelCase")]
pub struct Conclusions {
    /// Saved while local only.
    pub local: usize,
    /// Only in the collection of the observation mode that is not in use.
    pub in_other_mode: usize,
    pub other_mode: String,
    pub imported: usize,
}

#[derive(Serialize)]
pub struct Failure {
    /// `None` for conclusions.
    pub chat: Option<String>,
    pub title: String,
    pub cause: String,
}

#[derive(Serialize, Default, Clone, Copy)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    pub new: usize,
    pub already_there: usize,
    pub excluded: usize,
}

/// All but the counts is about the new messages.
#[derive(Serialize, Default, Clone, Copy)]
pub struct Tally {
    pub chats: Counts,
    pub messages: Counts,
    #[serde(serialize_with = "time")]
    pub first: Option<i64>,
    #[serde(serialize_with = "time")]
    pub last: Option<i64>,
    pub tokens: usize,
    pub secrets: usize,
}

impl Summary {
    /// What to order once the user agrees to this dry run.
    pub fn confirm(&self, copy_conclusions: bool) -> Confirmed {
        let copies = if copy_conclusions { self.conclusions.in_other_mode } else { 0 };
        let expected = self.total.messages.new + self.conclusions.local + copies;
        Confirmed { destination: self.destination.clone(), expected, copy_conclusions }
    }
}

impl Counts {
    pub fn sum(self) -> usize {
        self.new + self.already_there + self.excluded
    }

    pub fn add(&mut self, other: Self) {
        self.new += other.new;
        self.already_there += other.already_there;
        self.excluded += other.excluded;
    }
}

impl Tally {
    pub fn add_new(&mut self, created_at: i64, tokens: usize, secrets: usize) {
        let (messages, time) = (Counts { new: 1, ..Counts::default() }, Some(created_at));
        self.add(&Self { chats: Counts::default(), messages, first: time, last: time, tokens, secrets });
    }

    /// Counts the one chat that these messages are of. One new message makes it new.
    pub fn count_chat(&mut self) {
        match self.messages {
            Counts { new: 1.., .. } => self.chats.new += 1,
            Counts { already_there: 1.., .. } => self.chats.already_there += 1,
            Counts { excluded: 1.., .. } => self.chats.excluded += 1,
            _ => {}
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.chats.add(other.chats);
        self.messages.add(other.messages);
        self.first = self.first.into_iter().chain(other.first).min();
        self.last = self.last.max(other.last);
        self.tokens += other.tokens;
        self.secrets += other.secrets;
    }
}

#[expect(clippy::ref_option, reason = "serde's signature")]
fn time<S: Serializer>(time: &Option<i64>, serializer: S) -> Result<S::Ok, S::Error> {
    time.map(clock::rfc3339).serialize(serializer)
}

#[expect(clippy::ref_option, reason = "serde's signature")]
fn message<S: Serializer>(error: &Option<Stop>, serializer: S) -> Result<S::Ok, S::Error> {
    error.as_ref().map(ToString::to_string).serialize(serializer)
}
