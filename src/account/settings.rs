//! Changing settings. These take a [`ContextLoader`], because they must work while memory is paused.

use std::time::Duration;

use super::skill;
use super::{Level, Outcome};
use crate::config::{Change, Credential, Source, differences};
use crate::context::consent::Use;
use crate::context::{ContextLoader, ProjectContext};
use crate::memory::{MemoryError, Result};
use crate::notices::Topic;
use crate::text::{printable, sentence, shortened};

/// What fits beside a setting's name in a list at 80 columns.
pub const SUMMARY_CHARS: usize = 44;

/// What a person must approve before the model may make `changes`. Nothing is contacted or written.
pub fn approval_for(loader: &ContextLoader, changes: &[Change]) -> Result<Option<String>> {
    let config = &loader.services.config;
    let phrases = differences(&*config.load()?, &*config.preview(changes)?);
    Ok((!phrases.is_empty()).then(|| loader.services.notices.redact(&phrases.join(", ")).into_string()))
}

/// Tries the endpoint and credential that `changes` would give. Local only always passes.
pub async fn check(loader: &ContextLoader, changes: &[Change]) -> Result<()> {
    let context = loader.preview(loader.services.config.preview(changes)?)?;
    if changes.is_empty() {
        context.allows(Use::Recall)?;
    }
    match &context.honcho {
        Some(honcho) => Ok(honcho.within(Duration::from_secs(15)).check().await?),
        None => Ok(()),
    }
}

/// Saves `changes`, unless they would pause memory.
pub async fn save(loader: &ContextLoader, changes: &[Change]) -> Result<()> {
    let config = &loader.services.config;
    let before = loader.load();
    loader.preview(config.preview(changes)?)?;
    config.apply(changes)?;
    carry_over(before.ok().as_deref(), &*loader.load()?).await;
    Ok(())
}

/// Memory on this machine follows its owner to and from local only, and through a new name while local.
pub(super) async fn carry_over(before: Option<&ProjectContext>, after: &ProjectContext) {
    let Some(earlier) = before.map(|before| before.destination.clone()) else { return };
    let destination = after.destination.clone();
    let has_moved = earlier.name() != destination.name();
    if has_moved && after.store().path().exists() {
        let followed = after.store().write_patiently(move |db| destination.follow(db, &earlier)).await;
        if let Err(error) = followed {
            after.notices().record(&format!("memory did not follow the new settings: {error}"));
        }
    }
}

/// Checks the connection, and only then saves.
pub async fn set_up(loader: &ContextLoader, changes: &[Change]) -> Result<()> {
    check(loader, changes).await?;
    save(loader, changes).await?;
    install_skill(&*loader.load()?);
    Ok(())
}

pub fn install_skill(context: &ProjectContext) {
    if let Err(error) = skill::install(context.services.config.env()) {
        context
            .notices()
            .raise(Topic::Skill, &format!("The honcho-memory skill was not installed: {error}."));
    }
}

/// Blank text goes back to the default.
pub fn change(key: &str, text: &str) -> Result<Change> {
    // With a reference, any client of the 2.x service could read the service's variables.
    Change::set(key, text).map_err(|error| match Change::set_with_references(key, text) {
        Ok(_) => MemoryError::Invalid(
            "a ${…} reference is saved with `opencode-honcho config set`, or by hand".into(),
        ),
        Err(_) => error.into(),
    })
}

/// What to tell a person whose `change` would take the key in use to another server.
pub fn caution(loader: &ContextLoader, change: &Change) -> Option<String> {
    if change.key() != "baseUrl" {
        return None;
    }
    let config = &loader.services.config;
    let (now, then) = (config.load().ok(), config.preview(std::slice::from_ref(change)).ok()?);
    let origin = |url: &str| url::Url::parse(url).ok().map(|url| url.origin());
    let moves = now.is_none_or(|now| origin(&now.base_url) != origin(&then.base_url));
    (moves && matches!(then.credential, Some(Credential::Key { .. })))
        .then(|| printable(&format!("Your key, and memory from now on, will go to {}.", then.base_url)))
}

/// Saves `change`, and says what the setting now is.
pub async fn apply(loader: &ContextLoader, change: Change) -> Result<Outcome> {
    let key = change.key();
    match save(loader, std::slice::from_ref(&change)).await {
        Err(cause @ (MemoryError::Config(_) | MemoryError::Paused(_)))
            if loader.services.config.mend(&change)? =>
        {
            let cause = loader.services.notices.redact(&cause.to_string());
            return Ok(Outcome::new(Level::Warning, &format!("Saved, but memory is still paused: {cause}.")));
        }
        saved => saved?,
    }
    let now = loader.load()?.settings.describe().into_iter().find(|setting| setting.key == key);
    Ok(match now.map(|setting| (setting.source, setting.secret, setting.value)) {
        Some((Source::Variable(name), ..)) => {
            Outcome::new(Level::Warning, &format!("Saved, but {name} overrides it."))
        }
        Some((_, false, value)) => {
            Outcome::done(&sentence(&format!("{key} is now {}", shortened(&value, SUMMARY_CHARS))))
        }
        Some((Source::Default, ..)) => Outcome::done(&format!("{key} is no longer used.")),
        _ => Outcome::done(&format!("{key} is saved.")),
    })
}
