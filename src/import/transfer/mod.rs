//! Memory from another machine, by way of an export or of Honcho.
//!
//! It was captured there, so no capture rule applies again. It is stored as it stood, and whatever
//! Honcho lacks of it is then sent like any other local-only memory.

pub mod catch_up;
pub mod export_file;
mod facts;
mod messages;
mod places;
pub mod pull;
mod receiver;
pub mod restore;
mod withheld;

use std::collections::BTreeMap;

use serde::Serialize;

use super::summary::{Counts, ProjectSummary, Summary, Tally};

/// What came, or in a dry run would come.
#[derive(Serialize, Default)]
pub struct Transfer {
    pub messages: Counts,
    pub conclusions: Counts,
    /// The new messages and conclusions that Honcho lacks.
    #[serde(skip)]
    unsent: (usize, usize),
    /// Some were of a project that is excluded, for now.
    #[serde(skip)]
    has_excluded: bool,
    /// By the project's path or name, and then by chat.
    #[serde(skip)]
    chats: BTreeMap<(String, String), Tally>,
}

impl Transfer {
    fn add(&mut self, other: Self) {
        self.messages.add(other.messages);
        self.conclusions.add(other.conclusions);
        self.unsent = (self.unsent.0 + other.unsent.0, self.unsent.1 + other.unsent.1);
        self.has_excluded |= other.has_excluded;
        for (chat, tally) in other.chats {
            self.chats.entry(chat).or_default().add(&tally);
        }
    }

    /// Counts it into the summary of the import that it is part of.
    pub fn add_to(&self, summary: &mut Summary) {
        let has_honcho = summary.destination.is_some();
        if summary.dry_run {
            summary.conclusions.local += self.unsent.1;
        } else if has_honcho {
            // The rest has been counted as it was sent.
            summary.only_in_honcho += self.messages.new - self.unsent.0;
            return;
        } else {
            summary.imported += self.messages.new;
            summary.conclusions.imported += self.conclusions.new;
        }
        self.add_chats_to(summary);
    }

    fn add_chats_to(&self, summary: &mut Summary) {
        for ((path, _), tally) in &self.chats {
            let mut tally = *tally;
            tally.count_chat();
            summary.total.add(&tally);
            match summary.projects.iter_mut().find(|project| project.path == *path) {
                Some(project) => project.tally.add(&tally),
                None => {
                    summary.projects.push(ProjectSummary { path: path.clone(), sessions: [].into(), tally });
                }
            }
        }
    }
}
