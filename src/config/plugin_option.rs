//! The plugin option `configPath`. A cloned repository's `opencode.json` can set plugin options too,
//! so one counts only if the user's own OpenCode settings hold it.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Environment, parse_jsonc};

struct Entry {
    package: String,
    option: String,
    path: PathBuf,
}

fn entries(env: &Environment) -> Vec<Entry> {
    let mut entries = Vec::new();
    for file in env.opencode_config_files() {
        let Ok(root) = parse_jsonc(&file) else { continue };
        for entry in ["plugins", "plugin"].iter().filter_map(|key| root[key].as_array()).flatten() {
            // `{package, options}` on 2.x and `[package, options]` on 1.x.
            let part = |key: &str, index: usize| entry.get(key).or_else(|| entry.get(index));
            let Some(option) = part("options", 1).and_then(|options| options["configPath"].as_str()) else {
                continue;
            };
            // OpenCode replaces `{env:NAME}` before the plugin sees it.
            let option = env.substitute(&option.replace("{env:", "${")).trim().to_owned();
            entries.push(Entry {
                package: part("package", 0).and_then(Value::as_str).unwrap_or_default().into(),
                path: file.parent().unwrap_or(Path::new("")).join(env.expand_home(&option)),
                option,
            });
        }
    }
    entries
}

pub(super) fn trusted_path(env: &Environment, option: &str) -> Option<PathBuf> {
    entries(env).into_iter().find(|entry| entry.option == option).map(|entry| entry.path)
}

/// The option that OpenCode would pass, for callers that run outside it.
pub fn global_config_path_option(env: &Environment) -> Option<String> {
    entries(env).into_iter().find(|entry| entry.package.contains("honcho")).map(|entry| entry.option)
}
