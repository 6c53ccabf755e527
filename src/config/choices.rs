//! The settings that take one of a few words.

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};

macro_rules! choices {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $word:literal),+ }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
        pub enum $name {
            $(#[serde(rename = $word)] $variant),+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];
            pub const WORDS: &[&str] = &[$($word),+];

            pub fn as_str(self) -> &'static str {
                Self::WORDS[self as usize]
            }
        }

        impl FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                position(Self::WORDS, text).map(|index| Self::ALL[index])
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.as_str())
            }
        }
    };
}

/// Finds a word in any letter case, or gives the rule that it breaks.
pub(super) fn position(words: &[&str], text: &str) -> Result<usize, String> {
    let found = words.iter().position(|word| word.eq_ignore_ascii_case(text.trim()));
    found.ok_or_else(|| format!("must be one of {}", words.join(", ")))
}

choices! {
    /// Which chats share a Honcho session.
    SessionStrategy {
        PerDirectory = "per-directory", PerRepo = "per-repo", GitBranch = "git-branch",
        PerSession = "per-session", ChatInstance = "chat-instance", Global = "global"
    }
}

choices! {
    /// Whether memory reaches the model unasked, through tools, or both.
    RecallMode { Hybrid = "hybrid", Context = "context", Tools = "tools" }
}

choices! {
    /// Whose view of the user is read and written: the user's own, or this agent's.
    ObservationMode { Unified = "unified", Directional = "directional" }
}

choices! {
    /// What each prompt asks of Honcho.
    PerTurn { Context = "context", Chat = "chat", Off = "off" }
}

choices! {
    /// How hard Honcho's model thinks, from least to most.
    ReasoningLevel { Minimal = "minimal", Low = "low", Medium = "medium", High = "high", Max = "max" }
}

/// When stored messages are sent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WriteFrequency {
    Async,
    Turn,
    Session,
    /// After this many turns, at least one.
    Every(u32),
}

impl FromStr for WriteFrequency {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().to_ascii_lowercase().as_str() {
            "async" => Ok(Self::Async),
            "turn" => Ok(Self::Turn),
            "session" => Ok(Self::Session),
            turns => (turns.parse().ok().filter(|&turns| turns > 0).map(Self::Every))
                .ok_or_else(|| "must be async, turn, session or a number of turns".into()),
        }
    }
}

impl Serialize for WriteFrequency {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Async => serializer.serialize_str("async"),
            Self::Turn => serializer.serialize_str("turn"),
            Self::Session => serializer.serialize_str("session"),
            Self::Every(turns) => serializer.serialize_u32(turns),
        }
    }
}

/// What `disabledTools` may name.
pub const TOOL_NAMES: [&str; 9] = [
    "honcho_search",
    "honcho_chat",
    "honcho_profile",
    "honcho_create_conclusion",
    "honcho_forget",
    "honcho_status",
    "honcho_get_config",
    "honcho_set_config",
    "honcho_setup",
];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum EmbeddingModel {
    /// The downloaded one, if it is there.
    #[default]
    Auto,
    Off,
    Folder(std::path::PathBuf),
}

impl FromStr for EmbeddingModel {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Ok(match text {
            "auto" => Self::Auto,
            "off" => Self::Off,
            folder => Self::Folder(folder.into()),
        })
    }
}
