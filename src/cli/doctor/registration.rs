//! The plugins that OpenCode's config files name, in either generation's format.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::config::{ConfigError, Environment, parse_jsonc};

pub const OURS: &str = env!("CARGO_PKG_NAME");
pub const INCUMBENT: &str = "@honcho-ai/opencode-honcho";

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum List {
    /// `plugin`, which both generations read.
    Shared,
    /// `plugins`, which 1.x ignores.
    SecondOnly,
    /// `plugin` in `tui.json`, where 1.x finds a plugin's TUI half.
    Tui,
}

pub struct Entry {
    /// [`OURS`] or [`INCUMBENT`].
    pub package: &'static str,
    pub spec: String,
    pub list: List,
    pub file: PathBuf,
}

/// The entries for either Honcho plugin that apply in `directory`, and the files that cannot be read.
pub fn read(env: &Environment, directory: &Path) -> (Vec<Entry>, Vec<ConfigError>) {
    let (mut entries, mut errors) = (Vec::new(), Vec::new());
    let (server, tui) = ([("plugin", List::Shared), ("plugins", List::SecondOnly)], [("plugin", List::Tui)]);
    let kinds = [("opencode", "OPENCODE_CONFIG", &server[..]), ("tui", "OPENCODE_TUI_CONFIG", &tui[..])];
    for (name, variable, lists) in kinds {
        let mut files = files_named(name, env, directory);
        files.extend(env.get(variable).map(PathBuf::from).filter(|file| !files.contains(file)));
        for file in files {
            match parse_jsonc(&file) {
                Ok(root) => entries.extend(listed(&root, lists, &file)),
                Err(error) => errors.push(error),
            }
        }
    }
    let inline = "OPENCODE_CONFIG_CONTENT";
    if let Some(root) = env.get(inline).and_then(|text| serde_json::from_str(text).ok()) {
        entries.extend(listed(&root, &server, Path::new(inline)));
    }
    (entries, errors)
}

fn files_named(name: &str, env: &Environment, directory: &Path) -> Vec<PathBuf> {
    let mut folders = env.opencode_config_dirs();
    for folder in directory.ancestors() {
        folders.extend([folder.into(), folder.join(".opencode")]);
        if folder.join(".git").exists() {
            break;
        }
    }
    folders.push(env.home().join(".opencode"));
    let mut seen = std::collections::HashSet::new();
    folders.retain(|folder| seen.insert(folder.clone()));
    let files = folders
        .iter()
        .flat_map(|folder| ["json", "jsonc"].map(|kind| folder.join(name).with_extension(kind)));
    files.filter(|file| file.exists()).collect()
}

fn listed(root: &Value, lists: &[(&str, List)], file: &Path) -> Vec<Entry> {
    let items = lists
        .iter()
        .flat_map(|(key, list)| root[key].as_array().into_iter().flatten().map(|item| (item, *list)));
    let entries = items.filter_map(|(item, list)| {
        // A string, `[spec, options]` on 1.x, or `{package, options}` on 2.x.
        let spec = item.get(0).or(item.get("package")).unwrap_or(item).as_str()?;
        Some(Entry { package: package_of(spec, file)?, spec: spec.into(), list, file: file.into() })
    });
    entries.collect()
}

/// A folder is known by its manifest. An npm name, a repository or a tarball has only its spelling.
fn package_of(spec: &str, file: &Path) -> Option<&'static str> {
    let path =
        url::Url::parse(spec).ok().and_then(|url| url.to_file_path().ok()).unwrap_or_else(|| spec.into());
    let manifest = parse_jsonc(&file.with_file_name("").join(&path).join("package.json")).unwrap_or_default();
    match manifest["name"].as_str().unwrap_or(spec) {
        name if name.contains(OURS) => Some(OURS),
        name if name.contains("opencode-honcho") => Some(INCUMBENT),
        _ => None,
    }
}
