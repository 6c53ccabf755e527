//! The settings, as rows to read and fields to edit.

use serde::Serialize;

use crate::account::settings::SUMMARY_CHARS;
use crate::text::{printable, shortened};

use super::report::{Report, Row, Section, Tone};

use crate::config::{Described, SETTINGS, Source};
use crate::memory::Result;

use crate::context::ContextLoader;

/// Every value with its source, what shadows it, and the paths.
pub fn report(loader: &ContextLoader) -> Result<Report> {
    let services = &loader.services;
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
            paths.map(|(name, path)| Row::new(name, services.config.env().tilde(path))).into(),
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
pub fn fields(loader: &ContextLoader) -> Vec<Field> {
    let config = &loader.services.config;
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
