//! The chats of other coding agents. Each keeps a chat as JSON Lines, and appends while it runs.

mod claude;
mod codex;
mod evidence;
pub mod histories;
mod lines;
mod log;
mod pi;
pub mod scan;
mod templates;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::log::Reader;
use crate::config::{Environment, parse_jsonc};

/// Where a chat is put if its file names no folder.
pub const UNKNOWN_FOLDER: &str = "/unknown-folder";

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Agent {
    Claude,
    Codex,
    Pi,
}

impl Agent {
    pub const ALL: [Self; 3] = [Self::Claude, Self::Codex, Self::Pi];

    /// As `--from` takes it.
    pub fn id(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Pi => "pi",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Pi => "pi",
        }
    }

    /// The variable that moves its home.
    fn variable(self) -> &'static str {
        match self {
            Self::Claude => "CLAUDE_CONFIG_DIR",
            Self::Codex => "CODEX_HOME",
            Self::Pi => "PI_CODING_AGENT_DIR",
        }
    }

    fn home(self, env: &Environment) -> PathBuf {
        let usual = match self {
            Self::Claude => ".claude",
            Self::Codex => ".codex",
            Self::Pi => ".pi/agent",
        };
        env.path(self.variable()).unwrap_or_else(|| env.home().join(usual))
    }

    /// The folders in which it has chats on this machine, or what to do if there are none.
    pub fn history(self, env: &Environment) -> Result<Vec<PathBuf>, String> {
        Some(self.folders(env)).filter(|folders| !folders.is_empty()).ok_or_else(|| {
            let (name, home, variable) = (self.name(), env.tilde(&self.home(env)), self.variable());
            format!(
                "there are no chats of {name} in {home}; set {variable}, or name the folder that has them"
            )
        })
    }

    fn folders(self, env: &Environment) -> Vec<PathBuf> {
        let home = self.home(env);
        let mut folders = match self {
            Self::Claude => vec![home.join("projects")],
            Self::Codex => vec![home.join("sessions"), home.join("archived_sessions")],
            Self::Pi => {
                let settings = parse_jsonc(&home.join("settings.json")).unwrap_or_default();
                let chosen = settings["sessionDir"].as_str().map(|folder| env.expand_home(folder));
                let moved = env.path("PI_CODING_AGENT_SESSION_DIR").or(chosen);
                // Chats from before a move stay where they were.
                moved.into_iter().chain([home.join("sessions")]).collect()
            }
        };
        folders.dedup();
        folders.retain(|folder| folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()));
        folders
    }

    /// Those that have history on this machine.
    pub fn found(env: &Environment) -> Vec<Self> {
        Self::ALL.into_iter().filter(|agent| !agent.folders(env).is_empty()).collect()
    }

    fn that_wrote(record: &Value) -> Option<Self> {
        Self::ALL.into_iter().find(|agent| match agent {
            Self::Claude => claude::wrote(record),
            Self::Codex => codex::wrote(record),
            Self::Pi => pi::wrote(record),
        })
    }

    fn reader(self) -> Box<dyn Reader> {
        match self {
            Self::Claude => Box::<claude::Claude>::default(),
            Self::Codex => Box::<codex::Codex>::default(),
            Self::Pi => Box::<pi::Pi>::default(),
        }
    }
}
