//! Where in the shared file a change is written: so that it takes effect, and no other tool is moved.

use std::path::Path;

use serde_json::Value;

use super::change::{Action, Change, holds_reference};
use super::credential::Grant;
use super::document::Document;
use super::endpoint::CLOUD_URL;
use super::kind::{self, is_blank};
use super::saved::{Saved, in_host};
use super::table::Setting;
use super::{ConfigError, Environment};

pub fn apply(document: &Document, changes: &[Change], env: &Environment) -> Result<(), ConfigError> {
    let original = document.root()?;
    // Which sign-in counts depends on the endpoint, so the key is placed last.
    let (keys, others): (Vec<_>, Vec<_>) = changes.iter().partition(|change| change.setting.is_secret());
    for Change { setting, action } in others.into_iter().chain(keys) {
        let shared = is_shared(Saved { root: &original, env }, setting.key);
        let edit = Edit { document, setting, env, shared };
        match action {
            Action::Set(value) => edit.set(value)?,
            Action::Unset => edit.unset()?,
            Action::Withhold => edit.withhold()?,
            Action::AddFolder(folder) => edit.list_folder(folder, true)?,
            Action::RemoveFolder(folder) => edit.list_folder(folder, false)?,
        }
    }
    let setting = Setting::named("peerName")?;
    let name_in = |root: &Value| Saved { root, env }.find(setting)?.value.ok();
    let chosen = name_in(&document.root()?).filter(|name| Some(name) != name_in(&original).as_ref());
    if chosen.is_some_and(|name| leaves_no_id(&kind::plain(&name))) {
        give_distinct_peer_id(document);
    }
    Ok(())
}

/// All such names would be one peer. Someone who has that peer already keeps it.
pub fn leaves_no_id(name: &str) -> bool {
    !name.is_ascii() && !name.contains(|c: char| c.is_ascii_alphabetic())
}

pub fn give_distinct_peer_id(document: &Document) {
    document.set(&in_host(&["distinctPeerId"]), &true.into());
}

/// Makes `block` the credential in use, and `host` the endpoint. If that `moves`, the root's credentials
/// stay with their own server: they are neither replaced nor sent to this one.
pub fn start_grant(
    document: &Document,
    block: &Value,
    host: &str,
    moves: bool,
    env: &Environment,
) -> Result<(), ConfigError> {
    let root = document.root()?;
    let saved = Saved { root: &root, env };
    let is_others = |block| Grant::read(block, true).is_some_and(|grant| grant.host != host);
    let leaves_key =
        !saved.is_self_contained() && saved.at(&["apiKey"]).is_some() && (moves || saved.has_grant_apart());
    let stands_apart = leaves_key || saved.at(&["oauth"]).is_some_and(is_others);
    if moves && stands_apart {
        document.set(&in_host(&["baseUrl"]), &host.into());
    } else if moves {
        apply(document, &[Change::set("baseUrl", host)?], env)?;
    }
    if leaves_key {
        document.set(&in_host(&["apiKey"]), &"".into());
    } else {
        document.remove(&in_host(&["apiKey"]));
    }
    document.set(&if stands_apart { in_host(&["oauth"]) } else { saved.grant_location() }, block);
    Ok(())
}

/// Whether writing `key` at the root could change what another tool reads.
fn is_shared(saved: Saved, key: &str) -> bool {
    let hosts = || saved.keys(&["hosts"]);
    // The honcho CLI has no block. It shows in keys that setup never writes.
    let has_foreign_key =
        ["environmentUrl", "endpoint", "oauth"].iter().any(|key| saved.at(&[key]).is_some());
    let is_taken = match key {
        "peerName" => saved.at(&[key]).is_some(),
        _ => has_foreign_key || saved.at(&["apiKey"]).or(saved.at(&["baseUrl"])).is_some(),
    };
    hosts().any(|host| host != "opencode") || (is_taken && (has_foreign_key || hosts().next().is_none()))
}

struct Edit<'a> {
    document: &'a Document<'a>,
    setting: &'static Setting,
    env: &'a Environment,
    shared: bool,
}

impl Edit<'_> {
    fn look<T>(&self, look: impl FnOnce(Saved) -> T) -> Result<T, ConfigError> {
        Ok(look(Saved { root: &self.document.root()?, env: self.env }))
    }

    /// What the file gives for the setting. A value that cannot be used gives null.
    fn current(&self) -> Result<Option<Value>, ConfigError> {
        self.look(|saved| saved.find(self.setting).map(|found| found.value.unwrap_or_default()))
    }

    fn is_signed_in(&self) -> Result<bool, ConfigError> {
        let endpoint = Edit { setting: Setting::named("baseUrl")?, ..*self }.current()?;
        let endpoint = endpoint.as_ref().and_then(Value::as_str).unwrap_or(CLOUD_URL);
        Ok(self.setting.is_secret() && self.look(|saved| saved.grant_for(endpoint).is_some())?)
    }

    fn set(&self, value: &Value) -> Result<(), ConfigError> {
        let Self { document, setting, env, .. } = *self;
        let wanted = setting.kind.read(value, env).map_err(|rule| ConfigError::invalid(setting.key, rule))?;
        let (own, root) = (self.look(|saved| saved.own_location(setting))?, vec![setting.key]);
        if self.look(|saved| saved.at(&own).is_some_and(is_blank))? {
            document.remove(&own);
        }
        let signed_in = self.is_signed_in()?;
        // Leaves a `${NAME}` that already gives this value.
        if !holds_reference(value) && !signed_in && self.current()? == wanted {
            return Ok(());
        }
        let fits_root =
            self.look(|saved| saved.at(&own).is_none() && saved.locations(setting).contains(&root))?;
        if fits_root && !self.shared && !signed_in {
            document.set(&root, value);
            if self.current()? == wanted {
                return Ok(());
            }
        }
        document.set(&own, value);
        Ok(())
    }

    fn unset(&self) -> Result<(), ConfigError> {
        let Self { document, setting, .. } = *self;
        for location in self.look(|saved| saved.locations(setting))? {
            if location[0] == "hosts" || !self.shared {
                document.remove(&location);
            }
        }
        if self.current()?.is_some_and(|value| value != setting.default) && !self.is_signed_in()? {
            document.set(&self.look(|saved| saved.own_location(setting))?, &setting.default.into());
        }
        Ok(())
    }

    fn withhold(&self) -> Result<(), ConfigError> {
        let own = self.look(|saved| saved.own_location(self.setting))?;
        self.document.remove(&own);
        if (Saved { root: &self.document.root()?, env: self.env }).has_grant_apart() {
            self.document.remove(&in_host(&["oauth"]));
        }
        // A variable may lead to the sign-in's host, so any sign-in is hidden.
        if self.look(|saved| saved.at(&["apiKey"]).is_some() || saved.grant().is_some())? {
            self.document.set(&own, &"".into());
        }
        Ok(())
    }

    fn list_folder(&self, folder: &Path, listed: bool) -> Result<(), ConfigError> {
        let own = self.look(|saved| saved.own_location(self.setting))?;
        let mut entries = self
            .look(|saved| saved.at(&own).map(|list| kind::folder_entries(list, self.env)))?
            .unwrap_or_default();
        let is_it = |entry: &Value| {
            kind::folder(&kind::plain(entry), self.env).is_ok_and(|path| Path::new(&path) == folder)
        };
        match (entries.iter().any(is_it), listed) {
            (false, true) => entries.push(folder.to_string_lossy().into()),
            (true, false) => entries.retain(|entry| !is_it(entry)),
            _ => return Ok(()),
        }
        self.document.set(&own, &entries.into());
        Ok(())
    }
}
