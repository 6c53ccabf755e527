//! Settings, read from and saved to real files.

mod differences;
mod editing;
mod manual;
mod reading;

use std::fs;
use std::sync::Arc;

use secrecy::ExposeSecret;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;

struct Home {
    folder: TempDir,
    config: Config,
}

impl Home {
    fn new(variables: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = [("HOME", folder.path().to_str().unwrap())];
        let variables = home.iter().chain(variables).map(|&(name, value)| (name.into(), value.into()));
        Self { config: Config::new(Environment::new(variables.collect()), None), folder }
    }

    fn with(self, content: impl AsRef<[u8]>) -> Self {
        self.write(content);
        self
    }

    fn write(&self, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.config.path().parent().unwrap()).unwrap();
        fs::write(self.config.path(), content).unwrap();
    }

    fn text(&self) -> String {
        fs::read_to_string(self.config.path()).unwrap()
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }

    fn load(&self) -> Arc<Settings> {
        self.config.load().unwrap()
    }

    fn error(&self) -> String {
        self.config.load().unwrap_err().to_string()
    }

    fn set(&self, pairs: &[(&str, &str)]) -> Arc<Settings> {
        self.config.apply(&changes(pairs)).unwrap()
    }
}

fn changes(pairs: &[(&str, &str)]) -> Vec<Change> {
    pairs.iter().map(|(key, text)| Change::set_with_references(key, text).unwrap()).collect()
}

fn file(root: &Value) -> Home {
    Home::new(&[]).with(root.to_string())
}

fn ours(block: &Value) -> String {
    json!({ "hosts": { "opencode": block } }).to_string()
}

fn described(settings: &Settings, key: &str) -> Described {
    settings.describe().into_iter().find(|setting| setting.key == key).unwrap()
}

/// The key or token that would be sent.
fn credential(settings: &Settings) -> Option<&str> {
    settings.credential.as_ref().map(|credential| match credential {
        Credential::Key { .. } => settings.api_key().unwrap().expose_secret(),
        Credential::SignIn(grant) => grant.access_token.expose_secret(),
    })
}
