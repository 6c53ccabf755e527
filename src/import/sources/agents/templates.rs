//! pi and Codex store a prompt template as it was expanded, with no mark. Only today's templates can tell.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::Agent;
use crate::capture::expansions::{self, Expansions};

/// A false match costs only the template's own words, since the arguments are kept.
const SHORTEST_TEMPLATE: usize = 15;

/// Those of the agent's home, of the home that `file` was copied with, and of the project.
pub fn load(agent: Agent, home: &Path, file: &Path, directory: &Path) -> Expansions {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\$@|\$\{(?:[0-9]+|@|ARGUMENTS)(?::[^}]*)?\}|\$[A-Z][A-Z0-9_]*")
            .expect("the pattern is valid")
    });
    let is_history = |folder: &&Path| folder.ends_with("sessions") || folder.ends_with("archived_sessions");
    let copied = file.ancestors().find(is_history).and_then(Path::parent);
    let homes: Vec<PathBuf> = match agent {
        Agent::Claude => Vec::new(),
        Agent::Codex => copied.into_iter().chain([home]).map(Into::into).collect(),
        Agent::Pi => copied.into_iter().chain([home, &directory.join(".pi")]).map(Into::into).collect(),
    };
    let files = homes.iter().flat_map(|home| expansions::markdown_templates(&home.join("prompts")));
    let templates =
        files.map(|(name, text)| (name, PLACEHOLDER.replace_all(&text, "$$ARGUMENTS").into_owned()));
    Expansions::named(templates, SHORTEST_TEMPLATE)
}
