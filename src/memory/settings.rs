//! Changing settings. These take a [`Resolver`], because they must work while memory is paused.

use std::time::Duration;

use super::Result;
use crate::config::{Change, sensitive_changes};
use crate::notices::Topic;
use crate::scope::consent::{self, Use};
use crate::scope::{Resolver, Scope};
use crate::skill;

/// What a person must approve before the model may make `changes`. Nothing is contacted or written.
pub fn approval_for(resolver: &Resolver, changes: &[Change]) -> Result<Option<String>> {
    let config = &resolver.services.config;
    let sensitive = sensitive_changes(&*config.load()?, &*config.preview(changes)?);
    Ok((!sensitive.is_empty()).then(|| resolver.services.notices.redact(&sensitive.join(", ")).into_string()))
}

/// Tries the endpoint and credential that `changes` would give. Local only always passes.
pub async fn check(resolver: &Resolver, changes: &[Change]) -> Result<()> {
    let scope = resolver.preview(resolver.services.config.preview(changes)?)?;
    if changes.is_empty() {
        consent::in_project(&scope.settings, &scope.project, Use::Recall)?;
    }
    match &scope.honcho {
        Some(honcho) => Ok(honcho.within(Duration::from_secs(15)).check().await?),
        None => Ok(()),
    }
}

/// Saves `changes`, unless they would pause memory.
pub async fn save(resolver: &Resolver, changes: &[Change]) -> Result<()> {
    let config = &resolver.services.config;
    let before = resolver.resolve();
    resolver.preview(config.preview(changes)?)?;
    config.apply(changes)?;
    let after = resolver.resolve()?;
    // Someone who names themselves, or connects, keeps what was remembered until then.
    if let Ok(before) = before
        && before.honcho.is_none()
        && (after.honcho.is_some() || before.wall.user != after.wall.user)
        && after.store().path().exists()
    {
        let (wall, earlier) = (after.wall.clone(), before.wall.clone());
        let _ = after.store().write(move |db| wall.succeed(db, &earlier)).await;
    }
    Ok(())
}

/// Checks the connection, and only then saves.
pub async fn set_up(resolver: &Resolver, changes: &[Change]) -> Result<()> {
    check(resolver, changes).await?;
    save(resolver, changes).await?;
    install_skill(&*resolver.resolve()?);
    Ok(())
}

pub fn install_skill(scope: &Scope) {
    if let Err(error) = skill::install(scope.services.config.env()) {
        scope.notices().raise(Topic::Skill, &format!("The honcho-memory skill was not installed: {error}."));
    }
}
