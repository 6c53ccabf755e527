//! One setting's value, from a variable, the file or the default, and where it came from.

use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use super::ConfigError;
use super::error::Rule;
use super::kind::{is_blank, plain};
use super::problems::{Problem, near_miss};
use super::saved::Saved;
use super::source::Source;
use super::table::Setting;

#[derive(Clone)]
pub struct Reading {
    pub setting: &'static Setting,
    /// In the one form of its kind. Null for a missing key.
    pub value: Value,
    pub source: Source,
    /// The file's value before substitution, even while a variable overrides it.
    pub written: Option<Value>,
    /// What `value` would be without that variable. Null if the file's is unusable.
    pub unshadowed: Value,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Described {
    pub key: &'static str,
    /// Safe to show.
    pub value: String,
    /// As it stands in the file, for a person to edit. Never a secret.
    pub saved: Option<String>,
    pub source: Source,
    /// The variable that overrides a saved value.
    pub shadowed_by: Option<&'static str>,
    pub meaning: &'static str,
    pub choices: Vec<&'static str>,
    pub secret: bool,
}

impl Reading {
    /// An unusable value of a strict setting is an error. Any other joins `problems`, and is passed over.
    pub fn take(
        setting: &'static Setting,
        saved: Saved,
        path: &Path,
        problems: &mut Vec<Problem>,
    ) -> Result<Self, ConfigError> {
        let (kind, env) = (setting.kind, saved.env);
        let typed = |text: &str| kind.check(&kind.typed(text)?, env);
        let default = match setting.default {
            "" => Value::Null,
            text => typed(text).map_err(|rule| ConfigError::invalid(setting.key, rule))?,
        };
        let mut candidates: Vec<(Source, Result<Value, Rule>)> = (setting.variables.iter())
            .filter_map(|&name| Some((Source::Variable(name), typed(env.get(name)?))))
            .take(1)
            .collect();
        let (mut written, mut unshadowed) = (saved.written(setting).cloned(), default.clone());
        if let Some(found) = saved.find(setting) {
            (written, unshadowed) = (Some(found.written), found.value.clone().unwrap_or_default());
            candidates.push((Source::File(found.location.join(".")), found.value));
        }
        let mut chosen = None;
        for (source, value) in candidates {
            let place = || match &source {
                Source::File(key) => format!("{key} in {}", path.display()),
                other => other.to_string(),
            };
            match value {
                Ok(value) => drop(chosen.get_or_insert((value, source))),
                Err(rule) if setting.strict && chosen.is_none() => {
                    return Err(ConfigError::invalid(&place(), rule));
                }
                Err(rule) => {
                    problems.push(Problem::new(format!("{} is ignored", place()), format!("It {rule}.")));
                }
            }
        }
        if setting.strict
            && !setting.is_secret()
            && chosen.is_none()
            && let Some((key, rule)) = near_miss(saved, setting)
        {
            return Err(ConfigError::invalid(&format!("{key} in {}", path.display()), rule));
        }
        let (value, source) = chosen.unwrap_or((default, Source::Default));
        Ok(Self { setting, value, source, written, unshadowed })
    }

    /// The file's value, if it can be shown.
    pub fn saved_text(&self) -> Option<String> {
        self.setting.kind.shown(self.written.as_ref()?)
    }

    pub fn describe(&self) -> Described {
        let setting = self.setting;
        Described {
            key: setting.key,
            value: match &self.value {
                Value::Null => "not set".into(),
                _ if setting.is_secret() => "********".into(),
                value => plain(value),
            },
            saved: self.saved_text(),
            source: self.source.clone(),
            shadowed_by: match self.source {
                Source::Variable(name) if self.written.as_ref().is_some_and(|written| !is_blank(written)) => {
                    Some(name)
                }
                _ => None,
            },
            meaning: setting.meaning,
            choices: setting.choices(),
            secret: setting.is_secret(),
        }
    }
}
