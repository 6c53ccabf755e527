//! Every setting. Reading, validation, the tools, the dialogs and the manual all follow this table.

use super::ConfigError;
use super::choices::{ObservationMode, PerTurn, ReasoningLevel, RecallMode, SessionStrategy};
use super::endpoint::CLOUD_URL;
use super::kind::Kind;

/// The default of `recallTimeoutMs` when each turn waits for Honcho's model.
pub(super) const CHAT_TIMEOUT_MS: u64 = 30_000;

const CHAT_TEMPLATE: &str = "The user has just asked their coding agent for the following. State briefly what you \
    know about the user that bears on it, and nothing else.\n\n{prompt}";

pub struct Setting {
    pub key: &'static str,
    /// As a person would type it.
    pub default: &'static str,
    /// Strongest first. Each beats the file.
    pub variables: &'static [&'static str],
    pub meaning: &'static str,
    pub(super) kind: Kind,
    /// An unusable value or a misspelt key pauses memory, because the default could leak or lose something.
    pub(super) strict: bool,
}

const fn setting(key: &'static str, kind: Kind, default: &'static str, meaning: &'static str) -> Setting {
    Setting { key, default, variables: &[], meaning, kind, strict: false }
}

#[rustfmt::skip]
pub static SETTINGS: [Setting; 29] = [
    setting("apiKey", Kind::Key, "", "The key for Honcho. A self-hosted server may need none.")
        .variables(&["HONCHO_API_KEY"]).strict(),
    setting("baseUrl", Kind::Url, CLOUD_URL, "Where Honcho runs.")
        .variables(&["HONCHO_URL", "HONCHO_BASE_URL", "HONCHO_ENDPOINT"]).strict(),
    setting("peerName", Kind::Name, "user", "Your name in Honcho.")
        .variables(&["HONCHO_PEER_NAME"]),
    setting("workspace", Kind::Name, "opencode", "The Honcho workspace that holds your memory.")
        .variables(&["HONCHO_WORKSPACE", "HONCHO_WORKSPACE_ID"]),
    setting("aiPeer", Kind::Name, "opencode", "The agent's name in Honcho.")
        .variables(&["HONCHO_AI_PEER"]),
    setting("sessionStrategy", Kind::Choice(SessionStrategy::WORDS), "per-directory",
        "Which chats share a Honcho session.")
        .variables(&["HONCHO_SESSION_STRATEGY"]),
    setting("sessions", Kind::FolderNames, "{}", "Session names of your own, by directory."),
    setting("recallMode", Kind::Choice(RecallMode::WORDS), "hybrid",
        "Memory reaches the model unasked (context), through tools, or both (hybrid)."),
    setting("observationMode", Kind::Choice(ObservationMode::WORDS), "directional",
        "Share what is known about you with other agents (unified), or keep this agent's own view."),
    setting("agentObserveMe", Kind::Switch, "false", "Let Honcho draw conclusions about the agent too."),
    setting("removeUserPrefix", Kind::Switch, "false", "Use your name as the peer id, without user- before it."),
    setting("distinctPeerId", Kind::Switch, "false",
        "Give a name with no ASCII letter an id of its own. Choosing such a name turns this on."),
    setting("enabled", Kind::Switch, "true", "When off, nothing is read, injected, stored or sent.")
        .variables(&["HONCHO_ENABLED"]).strict(),
    setting("saveMessages", Kind::Switch, "true", "When off, memory is recalled but nothing is saved.").strict(),
    setting("saveToolUse", Kind::Switch, "true", "Record significant tool activity.").strict(),
    setting("excludePaths", Kind::Folders, "[]", "Folders where memory is off, with their subfolders and worktrees.")
        .strict(),
    setting("redactPatterns", Kind::Patterns, "[]", "Regular expressions for more text to redact.").strict(),
    setting("shellApiKey", Kind::Switch, "false", "Give the agent's shells HONCHO_API_KEY.").strict(),
    setting("perTurn", Kind::Choice(PerTurn::WORDS), "context",
        "Each prompt looks up conclusions (context), asks Honcho's model (chat), or neither."),
    setting("reasoningLevel", Kind::Choice(ReasoningLevel::WORDS), "low", "How hard Honcho's model thinks."),
    setting("reasoningLevelCap", Kind::Choice(ReasoningLevel::WORDS), "high",
        "The highest level to which a long prompt raises reasoningLevel."),
    setting("chatTemplate", Kind::Template, CHAT_TEMPLATE,
        "The question that perTurn chat asks. The prompt goes where {prompt} stands."),
    setting("recallTimeoutMs", Kind::Number(0, 600_000), "2000",
        "The longest that a turn waits for recall. The default is 30000 when perTurn is chat."),
    setting("maxConclusions", Kind::Number(1, 100), "10", "The most facts that one prompt recalls."),
    setting("contextTokens", Kind::Number(1, 100_000), "1500",
        "The budget for a chat's snapshot. Each prompt gets a third of it."),
    setting("embeddingModel", Kind::Model, "auto",
        "Recall by meaning with the downloaded model if it is there (auto), a model's folder, or not at all (off).")
        .variables(&["HONCHO_EMBEDDING_MODEL"]),
    setting("writeFrequency", Kind::Frequency, "async",
        "Send at once (async), after each turn, when the session ends, or every N turns."),
    setting("disabledTools", Kind::Tools, "[]", "Tools to hide from the model.").strict(),
    setting("localRetentionDays", Kind::Number(0, 36_500), "",
        "How long message text stays on this machine after its delivery. Unless set, it stays.").strict(),
];

impl Setting {
    const fn variables(self, variables: &'static [&'static str]) -> Self {
        Self { variables, ..self }
    }

    const fn strict(self) -> Self {
        Self { strict: true, ..self }
    }

    /// Takes any letter case, and the key's path in the file.
    pub fn named(key: &str) -> Result<&'static Self, ConfigError> {
        let key = key.trim().trim_start_matches("hosts.opencode.");
        let key = if key.eq_ignore_ascii_case("userPeer") { "peerName" } else { key };
        SETTINGS.iter().find(|setting| setting.key.eq_ignore_ascii_case(key)).ok_or_else(|| {
            let keys: Vec<_> = SETTINGS.iter().map(|setting| setting.key).collect();
            let hint = match nearest(key, keys.iter().copied()) {
                Some(near) => format!("did you mean {near}?"),
                None => format!("the settings are {}", keys.join(", ")),
            };
            // An API key may have been pasted where a name belongs.
            let is_name =
                key.len() <= 32 && key.chars().all(|c| c.is_ascii_alphabetic() || "._-".contains(c));
            ConfigError::UnknownKey { key: if is_name { key } else { "of that name" }.into(), hint }
        })
    }

    /// Every value that the setting takes, or none if they cannot be listed.
    pub fn choices(&self) -> Vec<&'static str> {
        match self.kind {
            Kind::Switch => vec!["true", "false"],
            Kind::Choice(words) => words.to_vec(),
            _ => Vec::new(),
        }
    }

    pub fn is_secret(&self) -> bool {
        self.kind == Kind::Key
    }
}

/// The known word that `word` is probably a misspelling of.
pub(super) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |word: &str| word.to_lowercase().replace(['_', '-'], "");
    let distances = known.into_iter().map(|known| (strsim::osa_distance(&plain(word), &plain(known)), known));
    distances.filter(|(distance, known)| *distance <= 1 + known.len() / 8).min().map(|(_, known)| known)
}
