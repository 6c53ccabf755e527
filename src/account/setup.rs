//! The rules of setup. Nothing is saved until Honcho has answered.

use serde::{Deserialize, Serialize};

use super::settings;
use crate::config::{CLOUD_URL, Change, ConfigError, Settings, Source, leaves_no_id, normalise_url};
use crate::context::ContextLoader;
use crate::honcho::{HonchoError, is_loopback};
use crate::memory::{MemoryError, Result};
use crate::text::printable;
use crate::text::sentence;

const SELF_HOSTED_URL: &str = "http://127.0.0.1:8000";

/// What the questions start from.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Start {
    /// The address in use.
    url: String,
    configured: bool,
    cloud_url: &'static str,
    pub self_hosted_url: String,
    pub peer_name: String,
    pub workspace: String,
}

pub fn start(loader: &ContextLoader) -> Result<Start> {
    let config = &loader.services.config;
    // Setup is the way out of an unusable key or address, so those are left aside.
    let settings = (config.load().or_else(|_| config.preview(&[Change::no_credential()])))
        .or_else(|_| config.preview(&Change::local_only()))?;
    // Another name would be another peer, so someone who has memory in Honcho is offered their own.
    let is_new = !settings.configured() && *settings.source("peerName") == Source::Default;
    let login = config.env().get("USER").or(config.env().get("USERNAME")).filter(|_| is_new);
    Ok(Start {
        url: settings.base_url.clone(),
        configured: settings.configured(),
        cloud_url: CLOUD_URL,
        self_hosted_url: if settings.base_url == CLOUD_URL { SELF_HOSTED_URL } else { &settings.base_url }
            .into(),
        peer_name: printable(login.unwrap_or(&settings.peer_name)),
        workspace: printable(&settings.workspace),
    })
}

/// An address in its one form, and what to say when asking for its key.
#[derive(Serialize)]
pub struct Address {
    pub url: String,
    pub hint: String,
    /// An empty answer keeps the credential in use.
    #[serde(skip)]
    keeps: bool,
    /// A variable gives the key, and would override any other credential.
    #[serde(skip)]
    pub key_is_fixed: bool,
}

pub fn address(loader: &ContextLoader, url: &str) -> Result<Address> {
    let config = &loader.services.config;
    if url.trim().is_empty() {
        return Err(MemoryError::Invalid(format!("give Honcho's address, such as {SELF_HOSTED_URL}")));
    }
    let then = config.preview(&[Change::set("baseUrl", url)?, Change::no_credential()])?;
    if let Source::Variable(name) = then.source("baseUrl")
        && normalise_url(url.trim()).as_ref() != Ok(&then.base_url)
    {
        return Err(overridden(name, "this address"));
    }
    let keeps = config.load().is_ok_and(|now| now.base_url == then.base_url && now.credential.is_some());
    let key = then.source("apiKey");
    let mut hint: String = match key {
        Source::Variable(name) => format!("{name} is set, so that key is used. Leave this empty."),
        _ if keeps => "Paste a key, or leave this empty to keep the credential in use.".into(),
        _ if then.base_url == CLOUD_URL => "Paste a key from app.honcho.dev.".into(),
        _ => "Paste a key, or leave this empty if the server needs none.".into(),
    };
    if then.base_url.starts_with("http:") && !is_loopback(&then.base_url) {
        hint.push_str(" This address is not encrypted.");
    }
    Ok(Address { url: then.base_url.clone(), hint, keeps, key_is_fixed: matches!(key, Source::Variable(_)) })
}

fn overridden(variable: &str, what: &str) -> MemoryError {
    MemoryError::Invalid(format!("{variable} would override {what}; unset it and start OpenCode again"))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Answers {
    /// `None` for local only.
    pub url: Option<String>,
    #[serde(default)]
    pub key: String,
    /// `None` or a blank leaves it as it is.
    pub peer_name: Option<String>,
    /// The same.
    pub workspace: Option<String>,
}

/// Which question to ask again.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Question {
    Url,
    Key,
    PeerName,
    Workspace,
}

#[derive(Serialize)]
pub struct Verdict {
    pub message: String,
    /// `None` once it is saved.
    pub again: Option<Question>,
}

fn again(question: Question, why: &impl std::fmt::Display) -> Verdict {
    Verdict { message: format!("{} Nothing was saved.", sentence(why)), again: Some(question) }
}

pub async fn finish(loader: &ContextLoader, answers: &Answers) -> Result<Verdict> {
    let has_key = !answers.key.trim().is_empty();
    let mut changes = match connection(loader, answers, has_key) {
        Err(error @ MemoryError::Config(ConfigError::Invalid { .. })) if has_key => {
            return Ok(again(Question::Key, &error));
        }
        other => other?,
    };
    let name = answers.peer_name.as_deref();
    match naming(name) {
        Ok(change) => changes.extend(change),
        Err(error) => return Ok(again(Question::PeerName, &error)),
    }
    let workspace = answers.workspace.as_deref().filter(|name| !name.trim().is_empty());
    match workspace.map(|name| Change::set("workspace", name)).transpose() {
        Ok(change) => changes.extend(change),
        Err(error) => return Ok(again(Question::Workspace, &error)),
    }
    let then = loader.services.config.preview(&changes)?;
    if workspace.is_some_and(|name| then.is_secret_in(name)) {
        return Ok(again(Question::Workspace, &"that is your key, not a workspace"));
    }
    if name.is_some_and(|name| then.is_secret_in(name)) {
        return Ok(again(Question::PeerName, &"that is your key, not a name"));
    }
    let variable = |key| if let Source::Variable(name) = *then.source(key) { Some(name) } else { None };
    if let Some(name) = variable("workspace")
        && workspace.is_some_and(|wanted| wanted.trim() != then.workspace)
    {
        return Err(overridden(name, "this workspace"));
    }
    match (&answers.url, variable("apiKey")) {
        (None, key) if then.configured() => {
            return Err(overridden(key.or(variable("baseUrl")).unwrap_or("a variable"), "local-only memory"));
        }
        (Some(_), Some(name)) if has_key => return Ok(again(Question::Key, &overridden(name, "this key"))),
        (Some(_), _) if !then.configured() => return Ok(again(Question::Key, &"Honcho's cloud needs a key")),
        _ => {}
    }
    let url = &then.base_url;
    match settings::set_up(loader, &changes).await {
        Ok(()) => {
            let place = if then.configured() { format!("at {url}") } else { "on this machine alone".into() };
            let mut note =
                variable("peerName").map(|name| format!(" The name comes from {name}.")).unwrap_or_default();
            if leaves_no_id(&then.peer_name) && !loader.load()?.settings.distinct_peer_id {
                note.push_str(" Your name shares its peer with every other that has no ASCII letter; distinctPeerId starts one of your own.");
            }
            Ok(Verdict {
                message: printable(&format!("Memory for {} is kept {place}.{note}", then.peer_name)),
                again: None,
            })
        }
        Err(MemoryError::Honcho(error)) => Ok(refused(&then, &error)),
        Err(error) => Err(error),
    }
}

/// Which answer Honcho's `error` is about.
fn refused(settings: &Settings, error: &HonchoError) -> Verdict {
    let (url, workspace) = (&settings.base_url, printable(&settings.workspace));
    match error {
        HonchoError::Unauthorized if settings.credential.is_none() => {
            again(Question::Key, &format!("{url} needs a key"))
        }
        HonchoError::Unauthorized => {
            again(Question::Key, &format!("{url} refused that key; check that it is whole and current"))
        }
        HonchoError::OutOfScope => again(
            Question::Workspace,
            &format!("that key is not for the workspace {workspace}; name the workspace that it is for"),
        ),
        _ if error.is_about_credential() => again(Question::Key, error),
        _ => again(Question::Url, error),
    }
}

/// A blank answer keeps the name as it is.
pub(super) fn naming(answer: Option<&str>) -> std::result::Result<Option<Change>, ConfigError> {
    answer.filter(|name| !name.trim().is_empty()).map(|name| Change::set("peerName", name)).transpose()
}

/// A saved credential stays with its own address, and is never tried at a new one.
fn connection(loader: &ContextLoader, answers: &Answers, has_key: bool) -> Result<Vec<Change>> {
    let Some(url) = &answers.url else { return Ok(Change::local_only()) };
    let address = address(loader, url)?;
    let mut changes = vec![Change::set("baseUrl", &address.url)?];
    if has_key {
        changes.push(Change::set("apiKey", &answers.key)?);
    } else if !address.keeps {
        changes.push(Change::no_credential());
    }
    Ok(changes)
}
