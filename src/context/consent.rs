//! The one decision on whether memory may be used. Hooks, tools, the sender and import all ask here.

use std::sync::Arc;

use rusqlite::Connection;

use super::ContextLoader;
use crate::config::Settings;
use crate::identity::Project;
use crate::store::chats::{self, Chat};

#[derive(Clone, Copy)]
pub enum Use {
    /// Reading memory, or forgetting some.
    Recall,
    /// Storing or sending what was said or concluded.
    Save,
    SaveToolNote,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Off {
    #[error("memory is off everywhere (enabled, or HONCHO_ENABLED, is false)")]
    Everywhere,
    #[error("memory is off in this project (excludePaths)")]
    Project,
    #[error("memory is off in this chat")]
    Chat,
    #[error("memory is set to recall only (saveMessages is false)")]
    Saving,
    #[error("tool activity is not recorded (saveToolUse is false)")]
    ToolNotes,
}

/// What holds whatever the project.
pub fn anywhere(settings: &Settings, purpose: Use) -> Result<(), Off> {
    match purpose {
        _ if !settings.enabled => Err(Off::Everywhere),
        Use::Save | Use::SaveToolNote if !settings.save_messages => Err(Off::Saving),
        Use::SaveToolNote if !settings.save_tool_use => Err(Off::ToolNotes),
        _ => Ok(()),
    }
}

pub fn in_project(settings: &Settings, project: &Project, purpose: Use) -> Result<(), Off> {
    anywhere(settings, purpose)?;
    if project.is_excluded(settings) { Err(Off::Project) } else { Ok(()) }
}

/// Whether saving was wanted, going by what can still be read, or else by the last settings that could.
pub fn while_paused(loader: &ContextLoader) -> Result<(), Off> {
    let config = &loader.services.config;
    if config.env().turns_memory_off() {
        return Err(Off::Everywhere);
    }
    let last = || loader.latest().map(|context| context.settings.clone());
    let Some(settings) = config.usable_part().ok().map(Arc::new).or_else(last) else { return Ok(()) };
    in_project(&settings, &loader.project(), Use::Save)
}

/// Asked after [`in_project`]. A private chat's subagents are private too.
pub fn in_chat(db: &Connection, chat: &Chat) -> rusqlite::Result<Result<(), Off>> {
    Ok(if chats::is_private(db, chat.root())? { Err(Off::Chat) } else { Ok(()) })
}
