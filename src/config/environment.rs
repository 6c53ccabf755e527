//! The variables that the host was started with, and the paths that follow from them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone)]
pub struct Environment(Arc<HashMap<String, String>>);

/// Windows ignores the letter case of variable names.
fn spelling(name: &str) -> String {
    if cfg!(windows) { name.to_uppercase() } else { name.to_owned() }
}

impl Environment {
    pub fn new(variables: HashMap<String, String>) -> Self {
        Self(Arc::new(variables.into_iter().map(|(name, value)| (spelling(&name), value)).collect()))
    }

    /// A blank variable counts as unset.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(&spelling(name)).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    /// Anything but a clear yes is a no, as a value that cannot be read pauses memory.
    pub fn turns_memory_off(&self) -> bool {
        self.get("HONCHO_ENABLED").is_some_and(|value| yes_or_no(value) != Some(true))
    }

    pub fn home(&self) -> PathBuf {
        let named = self.get("HOME").or_else(|| self.get("USERPROFILE"));
        named.map(PathBuf::from).or_else(std::env::home_dir).unwrap_or_default()
    }

    /// A path as a person would write it.
    pub fn tilde(&self, path: &Path) -> String {
        path.strip_prefix(self.home())
            .map_or_else(|_| path.into(), |rest| Path::new("~").join(rest))
            .display()
            .to_string()
    }

    pub fn config_path(&self) -> PathBuf {
        self.path("OPENCODE_HONCHO_CONFIG_PATH").or_else(|| self.path("HONCHO_CONFIG_PATH")).unwrap_or_else(
            || {
                self.path("HONCHO_CONFIG_DIR")
                    .unwrap_or_else(|| self.home().join(".honcho"))
                    .join("config.json")
            },
        )
    }

    /// The incumbent's file, which does not move with the config.
    pub fn import_state_path(&self) -> PathBuf {
        self.path("HONCHO_IMPORT_STATE_PATH")
            .unwrap_or_else(|| self.home().join(".honcho").join("opencode-import-state.json"))
    }

    /// The per-user cache, beside OpenCode's own on every system.
    pub fn cache_dir(&self) -> PathBuf {
        let named = self.get("XDG_CACHE_HOME").map(PathBuf::from).filter(|base| base.is_absolute());
        named.unwrap_or_else(|| self.home().join(".cache")).join(env!("CARGO_PKG_NAME"))
    }

    pub fn opencode_config_dir(&self) -> PathBuf {
        self.path("OPENCODE_CONFIG_DIR").unwrap_or_else(|| self.opencode_xdg_dir())
    }

    /// Where the user's own OpenCode settings may be. No project can write to these.
    pub fn opencode_config_dirs(&self) -> Vec<PathBuf> {
        let mut folders = vec![self.opencode_config_dir(), self.opencode_xdg_dir()];
        folders.dedup();
        folders
    }

    pub fn opencode_config_files(&self) -> Vec<PathBuf> {
        self.opencode_config_dirs()
            .iter()
            .flat_map(|folder| ["opencode.jsonc", "opencode.json"].map(|name| folder.join(name)))
            .collect()
    }

    fn opencode_xdg_dir(&self) -> PathBuf {
        self.path("XDG_CONFIG_HOME").unwrap_or_else(|| self.home().join(".config")).join("opencode")
    }

    pub fn path(&self, variable: &str) -> Option<PathBuf> {
        std::path::absolute(self.expand_home(self.get(variable)?)).ok()
    }

    pub fn expand_home(&self, path: &str) -> PathBuf {
        Path::new(path).strip_prefix("~").map_or_else(|_| path.into(), |rest| self.home().join(rest))
    }

    /// Replaces each `${NAME}`. An unset variable leaves nothing.
    pub(super) fn substitute(&self, text: &str) -> String {
        let (mut result, mut rest) = (String::new(), text);
        while let Some((before, name, after)) = next_reference(rest) {
            result.extend([before, self.get(name).unwrap_or_default()]);
            rest = after;
        }
        result + rest
    }

    pub(super) fn first_unset<'a>(&self, text: &'a str) -> Option<&'a str> {
        std::iter::successors(next_reference(text), |(_, _, rest)| next_reference(rest))
            .map(|(_, name, _)| name)
            .find(|name| self.get(name).is_none())
    }
}

pub(super) fn yes_or_no(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "1" | "on" | "yes" => Some(true),
        "false" | "0" | "off" | "no" => Some(false),
        _ => None,
    }
}

pub(super) fn state_dir_beside(config_path: &Path) -> PathBuf {
    config_path.with_file_name("opencode")
}

pub(super) fn has_reference(text: &str) -> bool {
    next_reference(text).is_some()
}

/// The text before the first `${NAME}`, the name, and the text after it.
fn next_reference(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once("${")?;
    let (name, after) = rest.split_once('}')?;
    Some((before, name, after))
}
