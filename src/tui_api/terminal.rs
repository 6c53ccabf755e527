//! On OpenCode 2.x the engine runs in a shared service, which keeps the variables of whoever started it.

use std::collections::{BTreeSet, HashMap};

use serde::Deserialize;

use crate::config::{Environment, SETTINGS};
use crate::text::printable;

const ENABLED: &str = "HONCHO_ENABLED";
const PATH_VARIABLES: [&str; 4] =
    ["OPENCODE_HONCHO_CONFIG_PATH", "HONCHO_CONFIG_PATH", "HONCHO_CONFIG_DIR", "HONCHO_IMPORT_STATE_PATH"];

pub const UNSEEN: &str = "OpenCode's shell tool is missing or failing, so memory cannot see this terminal's \
    variables and follows the background service. For HONCHO_ENABLED=false, add --standalone.";

/// The Honcho variables of the terminal that asks. `None` when the engine runs in its process.
#[derive(Deserialize, Default)]
pub struct Terminal(Option<HashMap<String, String>>);

impl Terminal {
    /// An OpenCode that the agent's shell starts has the variables that we `gave` that shell. They
    /// stand for the service's own.
    pub fn with(
        mut variables: HashMap<String, String>,
        gave: &[(&str, String)],
        service: &Environment,
    ) -> Self {
        for (name, given) in gave {
            if let Some(value) = variables.get_mut(*name).filter(|value| *value == given) {
                service.get(name).unwrap_or_default().clone_into(value);
            }
        }
        Self(Some(variables))
    }

    pub fn is_off(&self) -> bool {
        self.0.clone().is_some_and(|variables| Environment::new(variables).turns_memory_off())
    }

    /// Whether `service` would remember what this terminal wants left out.
    pub fn is_off_alone(&self, service: &Environment) -> bool {
        self.is_off() && !service.turns_memory_off()
    }

    /// Names, but never quotes, the variables that `service` does not share.
    pub fn warning(&self, service: &Environment) -> Option<String> {
        let variables = self.0.as_ref()?;
        let own = Environment::new(variables.clone());
        let read = SETTINGS.iter().flat_map(|setting| setting.variables).copied().chain(PATH_VARIABLES);
        let names: BTreeSet<_> = read.chain(variables.keys().map(String::as_str)).collect();
        let differs =
            |name: &&str| own.get(name) != service.get(name) && !(*name == ENABLED && self.is_off());
        let names: Vec<_> = names.into_iter().filter(differs).collect();
        (!names.is_empty()).then(|| {
            format!(
                "This terminal and OpenCode's background service differ in {}. Memory follows the service; \
                 `opencode service restart` gives it this terminal's variables.",
                printable(&names.join(", "))
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn variables(pairs: &[(&str, &str)]) -> HashMap<String, String> {
        pairs.iter().map(|&(name, value)| (name.into(), value.into())).collect()
    }

    #[test]
    fn only_a_clear_yes_leaves_memory_on() {
        for (value, off) in [("false", true), ("0", true), ("flase", true), (" TRUE ", false), ("", false)] {
            assert_eq!(Terminal(Some(variables(&[(ENABLED, value)]))).is_off(), off, "{value}");
        }
        assert!(!Terminal(None).is_off());
    }

    #[test]
    fn differences_in_either_direction_are_named_without_their_values() {
        let service = Environment::new(variables(&[("HONCHO_API_KEY", "theirs"), ("HONCHO_URL", "same")]));
        let terminal = variables(&[("HONCHO_WORKSPACE", "mine"), ("HONCHO_URL", "same"), (ENABLED, "false")]);
        let warning = Terminal(Some(terminal)).warning(&service).unwrap();
        assert!(warning.contains("differ in HONCHO_API_KEY, HONCHO_WORKSPACE."), "{warning}");
        assert!(!warning.contains("theirs") && !warning.contains("mine"));
        assert_eq!(Terminal(None).warning(&service), None);
    }
}
