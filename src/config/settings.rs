//! The effective settings, resolved from the environment and the file.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;

use super::choices::{
    EmbeddingModel, ObservationMode, PerTurn, ReasoningLevel, RecallMode, SessionStrategy, WriteFrequency,
};
use super::credential::Credential;
use super::endpoint::{self, CLOUD_URL};
use super::kind::{items, plain};
use super::problems::{self, Problem};
use super::reading::{Described, Reading};
use super::saved::Saved;
use super::source::Source;
use super::table::{CHAT_TIMEOUT_MS, SETTINGS};
use super::{ConfigError, Environment};

/// Each field is the setting of that name in [`SETTINGS`].
#[derive(Clone)]
#[expect(clippy::struct_excessive_bools, reason = "the user sets each switch alone")]
pub struct Settings {
    /// With no final slash or `/v3`.
    pub base_url: String,
    pub credential: Option<Credential>,
    pub workspace: String,
    pub peer_name: String,
    pub ai_peer: String,
    pub session_strategy: SessionStrategy,
    pub sessions: BTreeMap<PathBuf, String>,
    pub recall_mode: RecallMode,
    pub observation_mode: ObservationMode,
    /// False until someone with an older file has chosen a mode.
    pub observation_mode_stamped: bool,
    pub agent_observe_me: bool,
    pub remove_user_prefix: bool,
    pub distinct_peer_id: bool,
    pub enabled: bool,
    pub save_messages: bool,
    pub save_tool_use: bool,
    pub shell_api_key: bool,
    pub exclude_paths: Vec<PathBuf>,
    pub redact_patterns: Vec<String>,
    pub per_turn: PerTurn,
    pub reasoning_level: ReasoningLevel,
    pub reasoning_level_cap: ReasoningLevel,
    pub chat_template: String,
    pub recall_timeout: Duration,
    pub max_conclusions: usize,
    pub context_tokens: usize,
    pub embedding_model: EmbeddingModel,
    pub write_frequency: WriteFrequency,
    pub disabled_tools: Vec<String>,
    pub local_retention_days: Option<u32>,
    api_key: Option<SecretString>,
    secrets: Vec<SecretString>,
    /// Whether the file holds a sign-in that no key of our own hides, whatever the variables say.
    pub(super) offers_sign_in: bool,
    pub(super) is_from_blank_file: bool,
    pub(super) readings: Readings,
    pub(super) problems: Vec<Problem>,
}

#[derive(Clone)]
pub(super) struct Readings(pub Vec<Reading>);

impl Readings {
    fn get(&self, key: &str) -> &Reading {
        self.0.iter().find(|reading| reading.setting.key == key).expect("the key is in the table")
    }

    fn parse<T: FromStr>(&self, key: &str) -> T {
        plain(&self.get(key).value).parse().ok().expect("the value was checked against its kind")
    }

    fn list<T: for<'a> From<&'a str>>(&self, key: &str) -> Vec<T> {
        items(&self.get(key).value).iter().filter_map(Value::as_str).map(Into::into).collect()
    }

    fn change_default(&mut self, key: &str, value: impl Into<Value>) {
        let is_unset =
            |reading: &&mut Reading| reading.setting.key == key && reading.source == Source::Default;
        if let Some(reading) = self.0.iter_mut().find(is_unset) {
            reading.value = value.into();
            reading.unshadowed = reading.value.clone();
        }
    }
}

impl Settings {
    pub(super) fn resolve(saved: Saved, path: &Path) -> Result<Self, ConfigError> {
        Self::resolve_or(saved, None, path)
    }

    /// An unusable setting is read from `fallback`, if there is one.
    pub(super) fn resolve_or(
        saved: Saved,
        fallback: Option<Saved>,
        path: &Path,
    ) -> Result<Self, ConfigError> {
        let mut problems = Vec::new();
        let readings = SETTINGS.iter().map(|setting| {
            Reading::take(setting, saved, path, &mut problems)
                .or_else(|error| Reading::take(setting, fallback.ok_or(error)?, path, &mut problems))
        });
        let mut read = Readings(readings.collect::<Result<_, _>>()?);
        if read.parse::<PerTurn>("perTurn") == PerTurn::Chat {
            read.change_default("recallTimeoutMs", CHAT_TIMEOUT_MS);
        }
        if saved.is_self_contained() {
            read.change_default("removeUserPrefix", true);
            read.change_default("observationMode", ObservationMode::Unified.as_str());
        }

        let base_url: String = read.parse("baseUrl");
        let key = read.get("apiKey");
        let api_key = key.value.as_str().map(SecretString::from);
        let grant = saved.grant_for(&base_url).filter(|_| !matches!(key.source, Source::Variable(_)));
        let by_key = || api_key.is_some().then(|| Credential::Key { source: key.source.clone() });
        let sessions = read.get("sessions").value.as_object().into_iter().flatten();
        problems.extend(problems::in_file(saved, &base_url));

        Ok(Self {
            credential: grant.map(Credential::SignIn).or_else(by_key),
            workspace: read.parse("workspace"),
            peer_name: read.parse("peerName"),
            ai_peer: read.parse("aiPeer"),
            session_strategy: read.parse("sessionStrategy"),
            sessions: sessions.map(|(folder, name)| (folder.into(), plain(name))).collect(),
            recall_mode: read.parse("recallMode"),
            observation_mode: read.parse("observationMode"),
            observation_mode_stamped: read.get("observationMode").source != Source::Default
                || saved.is_self_contained(),
            agent_observe_me: read.parse("agentObserveMe"),
            remove_user_prefix: read.parse("removeUserPrefix"),
            distinct_peer_id: read.parse("distinctPeerId"),
            enabled: read.parse("enabled"),
            save_messages: read.parse("saveMessages"),
            save_tool_use: read.parse("saveToolUse"),
            shell_api_key: read.parse("shellApiKey"),
            exclude_paths: read.list("excludePaths"),
            redact_patterns: read.list("redactPatterns"),
            per_turn: read.parse("perTurn"),
            reasoning_level: read.parse("reasoningLevel"),
            reasoning_level_cap: read.parse("reasoningLevelCap"),
            chat_template: read.parse("chatTemplate"),
            recall_timeout: Duration::from_millis(read.parse("recallTimeoutMs")),
            max_conclusions: read.parse("maxConclusions"),
            context_tokens: read.parse("contextTokens"),
            embedding_model: read.parse("embeddingModel"),
            write_frequency: read.parse("writeFrequency"),
            disabled_tools: read.list("disabledTools"),
            local_retention_days: plain(&read.get("localRetentionDays").value).parse().ok(),
            secrets: known_secrets(saved),
            base_url,
            api_key,
            offers_sign_in: saved.offered_grant().is_some(),
            is_from_blank_file: false,
            readings: read,
            problems,
        })
    }

    /// False means local only.
    pub fn configured(&self) -> bool {
        self.credential.is_some() || self.base_url != CLOUD_URL
    }

    pub(super) fn keeps_memory_out(&self) -> bool {
        let saves_all = self.enabled && self.save_messages && self.save_tool_use;
        !(saves_all && self.exclude_paths.is_empty() && self.redact_patterns.is_empty())
    }

    /// Whether the model is given the tool of this name.
    pub fn offers(&self, tool: &str) -> bool {
        let reads_memory = ["honcho_search", "honcho_chat", "honcho_profile"].contains(&tool);
        !(reads_memory && self.recall_mode == RecallMode::Context
            || self.disabled_tools.iter().any(|name| name == tool))
    }

    /// The key, even while a sign-in is used in its place.
    pub fn api_key(&self) -> Option<&SecretString> {
        self.api_key.as_ref()
    }

    /// Every key and token in the file and the environment, other tools' included.
    pub fn secrets(&self) -> Vec<&str> {
        self.secrets.iter().map(ExposeSecret::expose_secret).collect()
    }

    pub fn describe(&self) -> Vec<Described> {
        let mut all: Vec<_> = self.readings.0.iter().map(Reading::describe).collect();
        for setting in &mut all {
            setting.saved.take_if(|saved| holds_secret(saved, &self.secrets));
            if holds_secret(&setting.value, &self.secrets) {
                setting.value = "********".into();
            }
        }
        all
    }

    pub fn source(&self, key: &str) -> &Source {
        &self.readings.get(key).source
    }

    /// Whether `text` quotes a key or a token.
    pub fn is_secret_in(&self, text: &str) -> bool {
        holds_secret(text, &self.secrets)
    }

    /// What is in the file or the environment but has no effect.
    pub fn problems(&self) -> Vec<Problem> {
        self.problems.clone()
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map()
            .entries(self.describe().into_iter().map(|setting| (setting.key, setting.value)))
            .finish()
    }
}

pub(super) fn known_secrets(saved: Saved) -> Vec<SecretString> {
    let variables = |key| {
        let names =
            SETTINGS.iter().filter(move |setting| setting.key == key).flat_map(|setting| setting.variables);
        names.filter_map(|name| saved.env.get(name))
    };
    let mut secrets: Vec<String> = variables("apiKey").map(Into::into).collect();
    secrets.extend(variables("baseUrl").filter_map(endpoint::password));
    collect_secrets("", saved.root, saved.env, &mut secrets);
    secrets.retain(|secret| !secret.is_empty());
    secrets.sort();
    secrets.dedup();
    secrets.into_iter().map(Into::into).collect()
}

/// A key that was pasted into some other setting is a key all the same. But a self-hosted server may
/// take any word as its key, and such a word is no secret.
pub(super) fn holds_secret(text: &str, secrets: &[SecretString]) -> bool {
    secrets.iter().map(ExposeSecret::expose_secret).any(|secret| secret.len() >= 8 && text.contains(secret))
}

fn collect_secrets(key: &str, value: &Value, env: &Environment, secrets: &mut Vec<String>) {
    match (key.to_lowercase().replace('_', "").as_str(), value) {
        (_, Value::Object(map)) => {
            map.iter().for_each(|(key, value)| collect_secrets(key, value, env, secrets));
        }
        ("apikey" | "accesstoken" | "refreshtoken", Value::String(text)) => {
            secrets.push(env.substitute(text).trim().into());
        }
        ("baseurl" | "environmenturl" | "endpoint", Value::String(text)) => {
            secrets.extend(endpoint::password(&env.substitute(text)));
        }
        _ => {}
    }
}
