//! Settings, from the environment and from `~/.honcho/config.json`, which other Honcho tools share.

mod change;
mod choices;
mod credential;
mod differences;
mod document;
mod endpoint;
mod environment;
mod error;
mod file;
mod kind;
mod lock;
mod placement;
mod plugin_option;
mod problems;
mod reading;
mod saved;
mod settings;
mod source;
mod table;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

pub use change::Change;
#[cfg(test)]
pub use choices::TOOL_NAMES;
pub use choices::{
    EmbeddingModel, ObservationMode, PerTurn, ReasoningLevel, RecallMode, SessionStrategy, WriteFrequency,
};
pub use credential::{Credential, Grant};
pub use differences::differences;
use document::{Document, NEW_FILE};
pub use endpoint::{CLOUD_URL, normalise as normalise_url};
pub use environment::Environment;
pub use error::ConfigError;
use file::Replacement;
pub use lock::Lock;
pub use placement::leaves_no_id;
pub use plugin_option::global_config_path_option;
pub use problems::Problem;
pub use reading::Described;
use reading::Reading;
use saved::Saved;
use serde_json::{Value, json};
pub use settings::Settings;
pub use source::Source;
pub use table::{SETTINGS, Setting};
use tokio::runtime::{Handle, RuntimeFlavor};

const BLANK: &str = "it is empty; put {} in it, or delete it";
const GONE: &str = "it has gone, and with it what you keep out of memory; restore it, or restart OpenCode";

/// Other tools empty the file and then write it. This outlasts the gap.
const REWRITE_GAP: Duration = Duration::from_millis(25);
/// How long a change of settings waits for the lock. A tool has to answer within three seconds.
const SETTING_PATIENCE: Duration = Duration::from_millis(2_500);

type Loaded = Result<Arc<Settings>, ConfigError>;

/// Clones share what was last loaded.
#[derive(Clone)]
pub struct Config {
    env: Environment,
    path: PathBuf,
    option_refused: bool,
    last: Arc<Mutex<Last>>,
}

#[derive(Default)]
struct Last {
    seen: Option<(String, Loaded)>,
    /// The file was empty or missing.
    was_amiss: bool,
    /// The last usable file kept something out of memory, which the defaults would let in.
    kept_memory_out: bool,
}

/// Lets the runtime hand this thread's other tasks to another while `work` waits.
fn blocking<T>(work: impl FnOnce() -> T) -> T {
    let has_workers =
        Handle::try_current().is_ok_and(|runtime| runtime.runtime_flavor() == RuntimeFlavor::MultiThread);
    if has_workers { tokio::task::block_in_place(work) } else { work() }
}

/// Reads any JSON file with comments. A missing one is an empty object.
pub fn parse_jsonc(path: &Path) -> Result<Value, ConfigError> {
    document::parse(&file::read(path)?.unwrap_or_default(), path)
}

impl Config {
    /// `config_path_option` is the plugin option `configPath`. Nothing is read unless it is given.
    pub fn new(env: Environment, config_path_option: Option<&str>) -> Self {
        let option = config_path_option.map(str::trim).filter(|option| !option.is_empty());
        let trusted = option.and_then(|option| plugin_option::trusted_path(&env, option));
        let option_refused = option.is_some() && trusted.is_none();
        Self { path: trusted.unwrap_or_else(|| env.config_path()), env, option_refused, last: Arc::default() }
    }

    pub fn env(&self) -> &Environment {
        &self.env
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn state_dir(&self) -> PathBuf {
        environment::state_dir_beside(&self.path)
    }

    /// Gives the same `Arc` while the file is unchanged. It compares the text, because two edits can
    /// share a size and a timestamp.
    pub fn load(&self) -> Loaded {
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        let mut saved = file::read(&self.path)?;
        let is_amiss = saved.as_deref().map_or(last.kept_memory_out, str::is_empty);
        if is_amiss && !last.was_amiss {
            blocking(|| std::thread::sleep(REWRITE_GAP));
            saved = file::read(&self.path)?;
        }
        last.was_amiss = saved.as_deref().is_none_or(str::is_empty);
        let text = match saved {
            Some(text) => text,
            None if last.kept_memory_out => return Err(self.unreadable(GONE)),
            None => self.text()?,
        };
        if let Some((_, loaded)) = last.seen.as_ref().filter(|(seen, _)| *seen == text) {
            return loaded.clone();
        }
        let loaded = self.resolve(&text);
        if let Ok(settings) = &loaded
            && !settings.is_from_blank_file
        {
            last.kept_memory_out = !last.was_amiss && settings.keeps_memory_out();
        }
        last.seen.insert((text, loaded)).1.clone()
    }

    /// For using memory. Another tool may be in the middle of saving an empty file, and the defaults
    /// keep nothing out.
    pub fn load_for_use(&self) -> Loaded {
        let settings = self.load()?;
        if settings.is_from_blank_file { Err(self.unreadable(BLANK)) } else { Ok(settings) }
    }

    /// The settings as they would be. Writes nothing.
    pub fn preview(&self, changes: &[Change]) -> Loaded {
        let document = Document::parse(&self.text()?, &self.path)?;
        placement::apply(&document, changes, &self.env)?;
        self.resolve(&document.text())
    }

    /// Saves all of `changes` or none.
    pub fn apply(&self, changes: &[Change]) -> Loaded {
        self.edit_within(Some(SETTING_PATIENCE), |document| {
            placement::apply(document, changes, &self.env)?;
            self.resolve(&document.text()).map(drop)
        })?;
        self.load()
    }

    /// The settings with defaults in place of unusable ones. Only for telling what the user has turned off.
    pub fn usable_part(&self) -> Result<Settings, ConfigError> {
        let text = file::read(&self.path)?.ok_or_else(|| self.unreadable(GONE))?;
        if document::is_blank(&text) {
            return Err(self.unreadable(BLANK));
        }
        let saved = Saved { root: &document::parse(&text, &self.path)?, env: &self.env };
        let nothing = Saved { root: &Value::Null, env: &Environment::new(HashMap::new()) };
        Settings::resolve_or(saved, Some(nothing), &self.path)
    }

    /// Saves `change` if it makes an unusable setting usable, however many others are still not.
    pub fn mend(&self, change: &Change) -> Result<bool, ConfigError> {
        let is_usable = |document: &Document| -> Result<bool, ConfigError> {
            let saved = Saved { root: &document.root()?, env: &self.env };
            Ok(Reading::take(change.setting, saved, &self.path, &mut Vec::new()).is_ok())
        };
        let changes = std::slice::from_ref(change);
        let trial = Document::parse(&self.text()?, &self.path)?;
        let was_usable = is_usable(&trial)?;
        placement::apply(&trial, changes, &self.env)?;
        let mends = !was_usable && is_usable(&trial)?;
        if mends {
            self.edit(|document| placement::apply(document, changes, &self.env))?;
        }
        Ok(mends)
    }

    /// Each setting's text in the file, usable or not, for a person to edit. `None` if it may hold a secret.
    pub fn written(&self) -> Result<HashMap<&'static str, Option<String>>, ConfigError> {
        let saved = Saved { root: &document::parse(&self.text()?, &self.path)?, env: &self.env };
        let secrets = settings::known_secrets(saved);
        let texts = SETTINGS.iter().filter_map(|setting| {
            let written =
                saved.find(setting).map(|found| found.written).or(saved.written(setting).cloned())?;
            Some((
                setting.key,
                setting.kind.shown(&written).filter(|text| !settings::holds_secret(text, &secrets)),
            ))
        });
        Ok(texts.collect())
    }

    /// Creates the file if there is none, so that a file from another tool cannot later change the peer.
    pub fn ensure_file(&self) -> Result<(), ConfigError> {
        if self.path.exists() { Ok(()) } else { self.edit(|_| Ok(())) }
    }

    /// The sign-in that is in the file now, whichever endpoint it is for.
    pub fn grant(&self) -> Result<Option<Grant>, ConfigError> {
        Ok(Saved { root: &document::parse(&self.text()?, &self.path)?, env: &self.env }.grant())
    }

    /// Writes these fields of the `oauth` block and keeps its others.
    pub fn renew_grant(&self, fields: &Value) -> Result<(), ConfigError> {
        self.edit(|document| {
            let block = self.grant_location(document)?;
            for (key, value) in fields.as_object().into_iter().flatten() {
                document.set(&[&block[..], &[key]].concat(), value);
            }
            Ok(())
        })
    }

    /// Saves a new `oauth` block, and makes it the credential in use and its host the endpoint.
    pub fn start_grant(&self, block: &Value, host: &str) -> Result<(), ConfigError> {
        self.edit(|document| {
            let moves = self.resolve(&document.text())?.base_url != host;
            placement::start_grant(document, block, host, moves, &self.env)
        })
    }

    pub fn remove_grant(&self) -> Result<(), ConfigError> {
        self.edit(|document| self.grant_location(document).map(|block| document.remove(&block)))
    }

    /// Fails as a save would, for a caller that must know before it spends a token.
    pub fn check_writable(&self) -> Result<(), ConfigError> {
        self.refuse_newer_format(&document::parse(&self.text()?, &self.path)?)?;
        Replacement::of(&self.path).map(drop).map_err(|error| ConfigError::unwritable(&self.path, &error))
    }

    fn grant_location(&self, document: &Document) -> Result<Vec<&'static str>, ConfigError> {
        Ok(Saved { root: &document.root()?, env: &self.env }.grant_location())
    }

    fn text(&self) -> Result<String, ConfigError> {
        if let Some(text) = file::read(&self.path)? {
            return Ok(text);
        }
        // Local-only memory with no file has its peer already, and shares it with nobody.
        let is_connected = self.peer_needs_id() && self.resolve(NEW_FILE).is_ok_and(|it| it.configured());
        if is_connected { self.new_file() } else { Ok(NEW_FILE.into()) }
    }

    fn peer_needs_id(&self) -> bool {
        self.env.get("HONCHO_PEER_NAME").is_some_and(leaves_no_id)
    }

    fn new_file(&self) -> Result<String, ConfigError> {
        let document = Document::parse(NEW_FILE, &self.path)?;
        if self.peer_needs_id() {
            placement::give_distinct_peer_id(&document);
        }
        Ok(document.text())
    }

    fn unreadable(&self, cause: &str) -> ConfigError {
        ConfigError::Unreadable { path: self.path.clone(), cause: cause.into() }
    }

    fn resolve(&self, text: &str) -> Loaded {
        let root = document::parse(text, &self.path)?;
        let mut settings = Settings::resolve(Saved { root: &root, env: &self.env }, &self.path)?;
        settings.is_from_blank_file = root == json!({}) && document::is_blank(text);
        if self.option_refused {
            let fix = "Set it in your global opencode.json. A project's file may not move memory.";
            settings.problems.push(Problem::urgent("the plugin option configPath is ignored", fix));
        }
        Ok(Arc::new(settings))
    }

    fn edit(&self, change: impl FnOnce(&Document) -> Result<(), ConfigError>) -> Result<(), ConfigError> {
        self.edit_within(None, change)
    }

    fn edit_within(
        &self,
        limit: Option<Duration>,
        change: impl FnOnce(&Document) -> Result<(), ConfigError>,
    ) -> Result<(), ConfigError> {
        let unwritable = |error| ConfigError::unwritable(&self.path, &error);
        let _lock = blocking(|| Lock::edit(&self.path, limit)).map_err(unwritable)?;
        let mut before = file::read(&self.path)?;
        if before.as_deref() == Some("") {
            blocking(|| std::thread::sleep(REWRITE_GAP));
            before = file::read(&self.path)?;
        }
        let document = Document::parse(&before.clone().map_or_else(|| self.new_file(), Ok)?, &self.path)?;
        self.refuse_newer_format(&document.root()?)?;
        change(&document)?;
        let after = document.text();
        if before.as_ref() == Some(&after) {
            return Ok(());
        }
        Replacement::of(&self.path).and_then(|file| file.commit(&after)).map_err(unwritable)
    }

    fn refuse_newer_format(&self, root: &Value) -> Result<(), ConfigError> {
        if root["schemaVersion"].as_u64().is_some_and(|version| version > 2) {
            let cause =
                "its schemaVersion is newer than this plugin knows; update the plugin, or edit it by hand";
            return Err(ConfigError::Unwritable { path: self.path.clone(), cause: cause.into() });
        }
        Ok(())
    }
}
