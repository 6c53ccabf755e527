//! Turning memory on and off.

use serde::Deserialize;

use super::settings;
use super::{Level, Outcome};
use crate::config::{Change, Source};
use crate::context::ContextLoader;
use crate::memory::{Memory, MemoryError, Result};
use crate::store::chats::{self, Chat};

#[derive(Deserialize, Clone, Copy)]
#[serde(rename_all = "camelCase")]
pub enum Reach {
    Chat,
    Project,
    Everywhere,
}

pub async fn set_private(loader: &ContextLoader, chat: Option<&str>, private: bool) -> Result<()> {
    let chat = chat.ok_or_else(|| MemoryError::Invalid("no chat is open".into()))?.to_owned();
    Ok(loader.services.store.write_synced(move |db| chats::set_private(db, &chat, private)).await?)
}

/// Says how things stand afterwards, since each of the three switches can overrule the others.
pub async fn turn(loader: &ContextLoader, memory: Memory, reach: Reach, on: bool) -> Result<Outcome> {
    let folder = memory.context.project.path();
    let place = match reach {
        Reach::Chat => {
            set_private(loader, memory.chat.as_ref().map(Chat::root), !on).await?;
            "in this chat"
        }
        Reach::Project => {
            settings::save(loader, &[if on { Change::include(folder) } else { Change::exclude(folder) }])
                .await?;
            "in this project"
        }
        Reach::Everywhere => {
            settings::save(loader, &[Change::set("enabled", &on.to_string())?]).await?;
            "everywhere"
        }
    };
    let memory = Memory { context: loader.load()?, ..memory };
    let (context, off) = (&memory.context, memory.off().await?.map(|off| off.to_string()));
    let is_forced = matches!(context.settings.source("enabled"), Source::Variable(_));
    let above = context
        .project
        .excluded_by(&context.settings)
        .into_iter()
        .find(|entry| *entry != context.project.path());
    let warn = |why: String| Outcome::new(Level::Warning, &format!("Saved, but {why}."));
    Ok(match (off, above) {
        _ if is_forced && context.settings.enabled != on && (on || matches!(reach, Reach::Everywhere)) => {
            warn(format!("HONCHO_ENABLED keeps memory {}", if on { "off" } else { "on" }))
        }
        (Some(_), Some(entry)) if on && context.settings.enabled => {
            let entry = context.services.config.env().tilde(entry);
            warn(format!(
                "excludePaths also holds {entry}, which keeps memory off here. /honcho:config edits it"
            ))
        }
        (Some(off), _) if on => warn(off),
        _ if on => Outcome::done(&format!("Memory is on {place}.")),
        _ => Outcome::done(&format!("Memory is off {place} from now on.")),
    })
}
