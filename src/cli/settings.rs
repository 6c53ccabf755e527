//! `config get`, `config set` and `config unset`.

use serde_json::json;

use super::arguments::ConfigCommand;
use super::{Exit, Failure, Invocation, Result, input};
use crate::account::settings;
use crate::config::{Change, ConfigError, Setting};
use crate::view;

pub async fn run(invocation: &Invocation, command: ConfigCommand) -> Result {
    match command {
        ConfigCommand::Get { setting } => get(invocation, setting.as_deref())?,
        ConfigCommand::Set { setting, value } => {
            let setting = named(&setting)?;
            let change = Change::set_with_references(setting.key, &value_for(setting, value)?);
            save(invocation, change.map_err(|error| Failure::new(Exit::Usage, error.to_string()))?).await?;
        }
        ConfigCommand::Unset { setting } => save(invocation, Change::unset(named(&setting)?.key)?).await?,
    }
    Ok(Exit::Done)
}

/// The name is not repeated, since it may be a key in the wrong place.
fn named(name: &str) -> Result<&'static Setting> {
    Setting::named(name).map_err(|error| match error {
        ConfigError::UnknownKey { hint, .. } => {
            Failure::new(Exit::Usage, format!("there is no such setting; {hint}"))
        }
        error => error.into(),
    })
}

fn value_for(setting: &Setting, argument: Option<String>) -> Result<String> {
    let is_variable = |text: &str| {
        let name = text.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
        name.is_some_and(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
    };
    let key = setting.key;
    let problem = match argument {
        None if setting.is_secret() => return input::api_key(),
        Some(text) if setting.is_secret() && !is_variable(&text) => {
            "a key is never taken as an argument, where shell history and other users can see it. Leave the value \
             out to be asked for it, or pipe it to stdin"
                .into()
        }
        Some(text) if !text.trim().is_empty() => return Ok(text),
        // An unset shell variable must not quietly reset a setting.
        _ => format!("{key} needs a value; `opencode-honcho config unset {key}` goes back to the default"),
    };
    Err(Failure::new(Exit::Usage, problem))
}

fn get(invocation: &Invocation, name: Option<&str>) -> Result<()> {
    let loader = &invocation.engine.loader;
    let wanted = name.map(named).transpose()?;
    let loaded = loader.services.config.load()?;
    let all = loaded.describe();
    if let Some(found) = wanted.and_then(|wanted| all.iter().find(|setting| setting.key == wanted.key)) {
        return invocation.out.done(found, &found.value);
    }
    let path = loader.services.config.path().display().to_string();
    let value = json!({ "configPath": path, "settings": all, "problems": loaded.problems() });
    invocation.out.result(&value, &view::settings::report(loader)?)
}

async fn save(invocation: &Invocation, change: Change) -> Result<()> {
    let (loader, key) = (&invocation.engine.loader, change.key());
    let caution = settings::caution(loader, &change).map(|caution| format!(" {caution}"));
    let message = settings::apply(loader, change).await?.message + &caution.unwrap_or_default();
    let all = loader.services.config.load().map(|settings| settings.describe()).unwrap_or_default();
    let now = all.into_iter().find(|setting| setting.key == key);
    invocation.out.done(&json!({ "ok": true, "message": message, "setting": now }), &message)
}
