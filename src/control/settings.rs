//! Showing and editing the settings.

use serde::Serialize;

use super::printable::{printable, shortened};
use super::report::{Report, Row, Section, Tone, sentence, tilde};
use super::{Level, Outcome};
use crate::config::{Change, Credential, Described, SETTINGS, Source};
use crate::memory::{MemoryError, Result, settings};
use crate::scope::Resolver;

/// What fits beside a setting's name in a list at 80 columns.
const SUMMARY_CHARS: usize = 44;

/// Every value with its source, what shadows it, and the paths.
pub fn report(resolver: &Resolver) -> Result<Report> {
    let services = &resolver.services;
    let settings = services.config.load()?;
    let (mut chosen, mut defaults) = (Vec::new(), Vec::new());
    for Described { key, value, saved, source, shadowed_by, .. } in settings.describe() {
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
    /// A value is saved that is not shown, and an empty answer removes it.
    hidden: bool,
    default: &'static str,
}

/// While memory is paused the values are unknown, but one of these may be what mends it.
pub fn fields(resolver: &Resolver) -> Vec<Field> {
    let config = &resolver.services.config;
    let values = config.load().map(|settings| settings.describe()).unwrap_or_default();
    let written = config.written().unwrap_or_default();
    let fields = SETTINGS.iter().map(|setting| {
        let found = values.iter().find(|value| value.key == setting.key);
        Field {
            key: setting.key,
            meaning: setting.meaning,
            choices: setting.choices(),
            secret: setting.is_secret(),
            summary: found.map(|found| shortened(&found.value, SUMMARY_CHARS)).unwrap_or_default(),
            saved: written
                .get(setting.key)
                .cloned()
                .flatten()
                .map(|text| printable(&text.replace('\n', "\\n"))),
            hidden: !setting.is_secret() && written.get(setting.key) == Some(&None),
            default: setting.default,
        }
    });
    fields.collect()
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
pub fn caution(resolver: &Resolver, change: &Change) -> Option<String> {
    if change.key() != "baseUrl" {
        return None;
    }
    let config = &resolver.services.config;
    let (now, then) = (config.load().ok(), config.preview(std::slice::from_ref(change)).ok()?);
    let origin = |url: &str| url::Url::parse(url).ok().map(|url| url.origin());
    let moves = now.is_none_or(|now| origin(&now.base_url) != origin(&then.base_url));
    (moves && matches!(then.credential, Some(Credential::Key { .. })))
        .then(|| printable(&format!("Your key, and memory from now on, will go to {}.", then.base_url)))
}

/// Saves `change`, and says what the setting now is.
pub async fn apply(resolver: &Resolver, change: Change) -> Result<Outcome> {
    let key = change.key();
    match settings::save(resolver, std::slice::from_ref(&change)).await {
        Err(cause @ (MemoryError::Config(_) | MemoryError::Paused(_)))
            if resolver.services.config.mend(&change)? =>
        {
            let cause = resolver.services.notices.redact(&cause.to_string());
            return Ok(Outcome::new(Level::Warning, &format!("Saved, but memory is still paused: {cause}.")));
        }
        saved => saved?,
    }
    let now = resolver.resolve()?.settings.describe().into_iter().find(|setting| setting.key == key);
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
