//! One edit to the settings, checked against the table before any file is touched.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::environment::has_reference;
use super::error::Rule;
use super::kind::{Kind, items};
use super::table::Setting;
use super::{ConfigError, Environment};
use crate::redact::Redactor;

const MAX_NAME_CHARS: usize = 200;
const MAX_VALUE_BYTES: usize = 64 << 10;

#[derive(Clone)]
pub struct Change {
    pub(super) setting: &'static Setting,
    pub(super) action: Action,
}

#[derive(Clone)]
pub(super) enum Action {
    Set(Value),
    Unset,
    /// Use no credential, and leave the root's as they are.
    Withhold,
    AddFolder(PathBuf),
    RemoveFolder(PathBuf),
}

impl Change {
    /// For text that may come from the model. A `${NAME}` would let it read any variable, so it is refused.
    pub fn set(key: &str, text: &str) -> Result<Self, ConfigError> {
        let change = Self::set_with_references(key, text)?;
        match &change.action {
            Action::Set(value) if change.setting.kind != Kind::Patterns && holds_reference(value) => {
                Err(ConfigError::invalid(
                    change.key(),
                    "cannot be given a ${…} reference here; only the user can save one",
                ))
            }
            _ => Ok(change),
        }
    }

    /// For text that a person typed. Blank text unsets.
    pub fn set_with_references(key: &str, text: &str) -> Result<Self, ConfigError> {
        let setting = Setting::named(key)?;
        if text.trim().is_empty() {
            return Ok(Self { setting, action: Action::Unset });
        }
        let value = to_write(setting.kind, text).map_err(|rule| ConfigError::invalid(setting.key, rule))?;
        Ok(Self { setting, action: Action::Set(value) })
    }

    /// Goes back to the default. A root value that other tools use is hidden, not removed.
    pub fn unset(key: &str) -> Result<Self, ConfigError> {
        Ok(Self { setting: Setting::named(key)?, action: Action::Unset })
    }

    /// Stops using any saved key or sign-in, and removes neither from the root.
    pub fn no_credential() -> Self {
        Self::of("apiKey", Action::Withhold)
    }

    pub fn local_only() -> Vec<Self> {
        vec![Self::of("baseUrl", Action::Unset), Self::no_credential()]
    }

    /// Adds to `excludePaths`, whose other entries stay as they are written.
    pub fn exclude(folder: &Path) -> Self {
        Self::of("excludePaths", Action::AddFolder(folder.into()))
    }

    /// Takes out of `excludePaths` every entry that stands for `folder`.
    pub fn include(folder: &Path) -> Self {
        Self::of("excludePaths", Action::RemoveFolder(folder.into()))
    }

    pub fn key(&self) -> &'static str {
        self.setting.key
    }

    fn of(key: &str, action: Action) -> Self {
        Self { setting: Setting::named(key).expect("the key is in the table"), action }
    }
}

impl fmt::Debug for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Change").field(&self.key()).finish()
    }
}

/// Looks at the decoded strings, since JSON escapes can spell a reference too.
pub(super) fn holds_reference(value: &Value) -> bool {
    match value {
        Value::String(text) => has_reference(text),
        Value::Array(items) => items.iter().any(holds_reference),
        Value::Object(map) => map.iter().any(|(key, value)| has_reference(key) || holds_reference(value)),
        _ => false,
    }
}

fn to_write(kind: Kind, text: &str) -> Result<Value, Rule> {
    if text.len() > MAX_VALUE_BYTES {
        return Err("must be smaller than 64 KB".into());
    }
    // A name is shown in the permission prompt, where it must not pass for anything else.
    if kind == Kind::Name && (text.trim().contains(char::is_control) || text.chars().count() > MAX_NAME_CHARS)
    {
        return Err(format!("must be one line of at most {MAX_NAME_CHARS} characters"));
    }
    if kind == Kind::Name && Redactor::default().counted(text).1 > 0 {
        return Err("looks like a key, and a name is shown and sent in the clear".into());
    }
    if kind == Kind::Url && url::Url::parse(text).is_ok_and(|url| url.password().is_some()) {
        return Err("cannot hold a password; give the credential as apiKey".into());
    }
    let value = kind.typed(text)?;
    if kind == Kind::Patterns {
        for (index, pattern) in items(&value).iter().filter_map(Value::as_str).enumerate() {
            // The last line names the fault. Those before it repeat the pattern, which may be a secret.
            regex::Regex::new(pattern).map_err(|error| {
                let cause = error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
                format!("holds an invalid regular expression (number {}): {cause}", index + 1)
            })?;
        }
    } else if kind != Kind::Switch && holds_reference(&value) {
        // Checked when it is applied, against the real variables.
        return Ok(value);
    }
    // Any home will do for checking a path, which is saved with its `~`.
    let anywhere = Environment::new(HashMap::new());
    let checked = kind.check(&value, &anywhere)?;
    Ok(if matches!(kind, Kind::Folders | Kind::FolderNames) { value } else { checked })
}
