//! Showing and editing the settings.

use serde::Serialize;

use super::printable::{printable, shortened};
use super::report::{Report, Row, Section, Tone, sentence, tilde};
use super::{Level, Outcome};
use crate::config::{Change, Described, SETTINGS, Settings, Source};
use crate::memory::{MemoryError, Result, settings};
use crate::scope::Resolver;

/// What fits beside a setting's name in a list at 80 columns.
const SUMMARY_CHARS: usize = 44;

/// A key that was pasted into some other setting is a key all the same.
pub fn described(settings: &Settings) -> Vec<Described> {
    let secrets = settings.secrets();
    // A self-hosted server may take any word as its key, and such a word is no secret.
    let holds_secret = |text: &str| secrets.iter().any(|secret| secret.len() >= 8 && text.contains(secret));
    let mut all = settings.describe();
    for setting in &mut all {
        setting.saved.take_if(|saved| holds_secret(saved));
        if holds_secret(&setting.value) {
            setting.value = "********".into();
        }
    }
    all
}

/// Every value with its source, what shadows it, and the paths.
pub fn report(resolver: &Resolver) -> Result<Report> {
    let services = &resolver.services;
    let settings = services.config.load()?;
    let (mut chosen, mut defaults) = (Vec::new(), Vec::new());
    for Described { key, value, saved, source, shadowed_by, .. } in described(&settings) {
        if source == Source::Default {
            defaults.push(Row::new(key, value));
            continue;
        }
        chosen.push(Row::new(key, format!("{value}  ← {source}")));
        if let Some(variable) = shadowed_by {
            let saved = saved.map_or(String::new(), |saved| format!(", {saved}"));
            chosen
                .push(Row::new("", format!("{variable} shadows the saved value{saved}")).tone(Tone::Warning));
        }
    }
    let problems = settings.problems().into_iter().map(|problem| {
        Row::note(&*services.notices.redact(&format!("{}. {}", problem.message, problem.fix)))
            .tone(Tone::Warning)
    });
    let paths = [
        ("Config", services.config.path()),
        ("Store", services.store.path()),
        ("Log", services.notices.log().path()),
    ];
    let mut sections = vec![
        Section::new("Problems", problems.collect()),
        Section::new("Set", chosen),
        Section::new(
            "Paths",
            paths.map(|(name, path)| Row::new(name, tilde(services.config.env(), path))).into(),
        ),
        Section::new("Defaults", defaults),
    ];
    sections.retain(|section| !section.rows.is_empty());
    Ok(Report { title: "Honcho settings".into(), sections })
}

#[derive(Serialize)]
pub struct Field {
    key: &'static str,
    meaning: &'static str,
    choices: Vec<&'static str>,
    secret: bool,
    summary: String,
    /// The text to start editing from.
    saved: Option<String>,
    default: &'static str,
}

/// While memory is paused the values are unknown, but one of these may be what mends it.
pub fn fields(resolver: &Resolver) -> Vec<Field> {
    let values = resolver.services.config.load().map(|settings| described(&settings)).unwrap_or_default();
    let fields = SETTINGS.iter().map(|setting| {
        let found = values.iter().find(|value| value.key == setting.key);
        Field {
            key: setting.key,
            meaning: setting.meaning,
            choices: setting.choices(),
            secret: setting.is_secret(),
            summary: found.map(|found| shortened(&found.value, SUMMARY_CHARS)).unwrap_or_default(),
            saved: found.and_then(|found| found.saved.as_deref()).map(printable),
            default: setting.default,
        }
    });
    fields.collect()
}

/// Blank text goes back to the default.
pub async fn set(resolver: &Resolver, key: &str, text: &str) -> Result<Outcome> {
    // With a reference, any client of the 2.x service could read the service's variables.
    let change = Change::set(key, text).map_err(|error| match Change::set_with_references(key, text) {
        Ok(_) => MemoryError::Invalid(
            "a ${…} reference is saved with `opencode-honcho config set`, or by hand".into(),
        ),
        Err(_) => error.into(),
    })?;
    apply(resolver, change).await
}

/// Saves `change`, and says what the setting now is.
pub async fn apply(resolver: &Resolver, change: Change) -> Result<Outcome> {
    let key = change.key();
    settings::save(resolver, &[change]).await?;
    let now = described(&resolver.resolve()?.settings).into_iter().find(|setting| setting.key == key);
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
