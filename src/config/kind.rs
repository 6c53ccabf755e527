//! The forms that a value may take, and the one form that each is read into.

use serde_json::{Map, Value, json};

use super::choices::{TOOL_NAMES, WriteFrequency, position};
use super::environment::yes_or_no;
use super::error::Rule;
use super::{Environment, endpoint};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Key,
    Url,
    Name,
    Template,
    Switch,
    Choice(&'static [&'static str]),
    /// A whole number, from the first to the second.
    Number(u64, u64),
    Frequency,
    /// `auto`, `off` or a folder.
    Model,
    Folders,
    FolderNames,
    Patterns,
    Tools,
}

impl Kind {
    /// Reads a value of the file. `None` means that it is unset.
    pub fn read(self, written: &Value, env: &Environment) -> Result<Option<Value>, Rule> {
        let mut value = written.clone();
        // The incumbent substitutes nothing in a switch, and the items of a list are read one by one.
        if let Value::String(text) = &mut value {
            if self == Self::Url {
                *text = substitute_all(text, env)?;
            } else if !matches!(self, Self::Switch | Self::Folders | Self::Patterns | Self::Tools) {
                *text = env.substitute(text);
            }
        }
        if is_blank(&value) { Ok(None) } else { self.check(&value, env).map(Some) }
    }

    /// The value in its one form, given that its own references are already replaced.
    pub fn check(self, value: &Value, env: &Environment) -> Result<Value, Rule> {
        let text =
            || value.as_str().map(str::trim).ok_or_else(|| Rule::from("must be text in double quotes"));
        let word = plain(value);
        Ok(match self {
            Self::Key if text()?.chars().all(|c| c.is_ascii_graphic()) => text()?.into(),
            Self::Key => return Err("holds a space or a character that no key has; paste it again".into()),
            Self::Url => endpoint::normalise(text()?)?.into(),
            Self::Template if !text()?.contains("{prompt}") => return Err("must contain {prompt}".into()),
            Self::Name | Self::Template => text()?.into(),
            Self::Switch => word.to_lowercase().parse::<bool>().map_err(|_| "must be true or false")?.into(),
            Self::Choice(words) => words[position(words, &word)?].into(),
            Self::Number(least, most) => (word.trim_end_matches(".0").parse::<u64>().ok())
                .filter(|number| (least..=most).contains(number))
                .ok_or_else(|| format!("must be a whole number from {least} to {most}"))?
                .into(),
            Self::Frequency => json!(word.parse::<WriteFrequency>()?),
            Self::Model => match word.to_lowercase().as_str() {
                word @ ("auto" | "off") => word.into(),
                _ if env.expand_home(text()?).is_absolute() => {
                    env.expand_home(text()?).to_string_lossy().into()
                }
                _ => return Err("must be auto, off, or the full path of a folder".into()),
            },
            Self::Folders => list(&folder_entries(value, env).into(), |item| folder(item, env))?,
            Self::Patterns => list(value, pattern)?,
            Self::Tools => list(value, tool)?,
            Self::FolderNames => folder_names(value, env)?,
        })
    }

    /// A value of the file as text, unless it may hold a credential.
    pub fn shown(self, written: &Value) -> Option<String> {
        Some(plain(written))
            .filter(|text| self != Self::Key && !(self == Self::Url && text.contains(['@', '?'])))
    }

    /// What to write in the file for text that was typed, or set in a variable.
    pub fn typed(self, text: &str) -> Result<Value, Rule> {
        let text = text.trim();
        let json =
            || serde_json::from_str::<Value>(text).map_err(|error| format!("is not valid JSON: {error}"));
        Ok(match self {
            Self::Switch => yes_or_no(text).map_or_else(|| text.into(), Value::from),
            // A dialog's field has one line.
            Self::Template => text.replace("\\n", "\n").into(),
            Self::FolderNames => json()?,
            Self::Folders | Self::Tools if text.starts_with('[') => json()?,
            Self::Folders | Self::Tools => {
                text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect()
            }
            // A pattern may hold commas, and may itself start with a bracket.
            Self::Patterns => match text.strip_prefix('[').map(str::trim_start) {
                Some(rest) if rest == "]" || rest.starts_with('"') => json()?,
                _ => json!([text]),
            },
            _ => text.into(),
        })
    }
}

pub fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty())
}

/// A value as a person would type it.
pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned())
}

/// For values in which a missing piece would lead somewhere else.
fn substitute_all(text: &str, env: &Environment) -> Result<String, Rule> {
    match env.first_unset(text) {
        Some(name) => Err(format!("uses the variable {name}, which is not set")),
        None => Ok(env.substitute(text)),
    }
}

/// A lone string is a list of one.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn list(value: &Value, read: impl Fn(&str) -> Result<String, Rule>) -> Result<Value, Rule> {
    let given = items(value).iter().filter(|item| !is_blank(item));
    given.map(|item| read(item.as_str().ok_or("must be a list of strings")?)).collect()
}

/// One entry for each folder, where several were written in one string as they are typed: `"~/a, ~/b"`.
pub fn folder_entries(value: &Value, env: &Environment) -> Vec<Value> {
    let split = |item: &Value| {
        let parts =
            item.as_str().unwrap_or_default().split(',').map(str::trim).filter(|part| !part.is_empty());
        let exists = || item.as_str().is_some_and(|whole| env.expand_home(whole.trim()).exists());
        let is_list =
            parts.clone().skip(1).any(|part| value.is_string() || folder(part, env).is_ok()) && !exists();
        if is_list { parts.map(Value::from).collect() } else { vec![item.clone()] }
    };
    items(value).iter().flat_map(split).collect()
}

fn pattern(text: &str) -> Result<String, Rule> {
    if text.contains('\u{8}') {
        return Err(r"holds \b, which JSON reads as a backspace; write \\b".into());
    }
    Ok(text.into())
}

pub fn folder(text: &str, env: &Environment) -> Result<String, Rule> {
    let text = substitute_all(text.trim(), env)?;
    let path = env.expand_home(text.trim_end_matches("/**").trim_end_matches("/*"));
    if !path.is_absolute() {
        return Err("must name folders by their full path, or from ~".into());
    }
    if text.contains(" ~/") {
        return Err("takes one folder for each entry of its list".into());
    }
    if path.to_string_lossy().contains('*') && !path.exists() {
        return Err("takes folders, not wildcards; a folder covers all that is below it".into());
    }
    Ok(path.components().collect::<std::path::PathBuf>().to_string_lossy().into_owned())
}

fn tool(text: &str) -> Result<String, Rule> {
    let name = format!("honcho_{}", text.trim().to_lowercase().trim_start_matches("honcho_"));
    if TOOL_NAMES.contains(&name.as_str()) {
        Ok(name)
    } else {
        Err(format!("may name only {}", TOOL_NAMES.join(", ")))
    }
}

fn folder_names(value: &Value, env: &Environment) -> Result<Value, Rule> {
    const RULE: &str = r#"must map folders to names, as in {"~/code/shop": "shop"}"#;
    let mut names = Map::new();
    for (path, name) in value.as_object().ok_or(RULE)? {
        if let Some(name) = Kind::Name.read(name, env).map_err(|_| RULE)? {
            names.insert(folder(path, env)?, name);
        }
    }
    Ok(names.into())
}
