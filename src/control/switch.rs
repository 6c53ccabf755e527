//! Turning memory on and off.

use serde::Deserialize;

use super::report::tilde;
use super::{Level, Outcome};
use crate::config::{Change, Source};
use crate::memory::{Memory, MemoryError, Result, settings};
use crate::scope::Resolver;
use crate::store::chats::{self, Chat};

#[derive(Deserialize, Clone, Copy)]
#[serde(rename_all = "camelCase")]
pub enum Reach {
    Chat,
    Project,
    Everywhere,
}

pub async fn set_private(resolver: &Resolver, chat: Option<&str>, private: bool) -> Result<()> {
    let chat = chat.ok_or_else(|| MemoryError::Invalid("no chat is open".into()))?.to_owned();
    Ok(resolver.services.store.write_synced(move |db| chats::set_private(db, &chat, private)).await?)
}

/// Says how things stand afterwards, since each of the three switches can overrule the others.
pub async fn turn(resolver: &Resolver, memory: Memory, reach: Reach, on: bool) -> Result<Outcome> {
    let folder = memory.scope.project.path();
    let place = match reach {
        Reach::Chat => {
            set_private(resolver, memory.chat.as_ref().map(Chat::root), !on).await?;
            "in this chat"
        }
        Reach::Project => {
            settings::save(resolver, &[if on { Change::include(folder) } else { Change::exclude(folder) }])
                .await?;
            "in this project"
        }
        Reach::Everywhere => {
            settings::save(resolver, &[Change::set("enabled", &on.to_string())?]).await?;
            "everywhere"
        }
    };
    let memory = Memory { scope: resolver.resolve()?, ..memory };
    let (scope, off) = (&memory.scope, memory.status().await.off);
    let is_forced = matches!(scope.settings.source("enabled"), Source::Variable(_));
    let above =
        scope.project.excluded_by(&scope.settings).into_iter().find(|entry| *entry != scope.project.path());
    let warn = |why: String| Outcome::new(Level::Warning, &format!("Saved, but {why}."));
    Ok(match (off, above) {
        _ if is_forced && scope.settings.enabled != on && (on || matches!(reach, Reach::Everywhere)) => {
            warn(format!("HONCHO_ENABLED keeps memory {}", if on { "off" } else { "on" }))
        }
        (Some(_), Some(entry)) if on && scope.settings.enabled => {
            let entry = tilde(scope.services.config.env(), entry);
            warn(format!(
                "excludePaths also holds {entry}, which keeps memory off here. /honcho:config edits it"
            ))
        }
        (Some(off), _) if on => warn(off),
        _ if on => Outcome::done(&format!("Memory is on {place}.")),
        _ => Outcome::done(&format!("Memory is off {place} from now on.")),
    })
}
