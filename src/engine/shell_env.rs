//! The `HONCHO_*` variables that the agent's shells get.

use secrecy::ExposeSecret;

use crate::config::Environment;
use crate::context::ProjectContext;
use crate::context::consent::{self, Use};

const KEY: &str = "HONCHO_API_KEY";

/// `context` is `None` while memory is paused.
pub fn variables(context: Option<&ProjectContext>, env: &Environment) -> Vec<(&'static str, String)> {
    let mut variables = Vec::new();
    // Shells would inherit it from OpenCode's own environment.
    if env.get(KEY).is_some() && !context.is_some_and(|context| context.settings.shell_api_key) {
        variables.push((KEY, String::new()));
    }
    let Some(ProjectContext { settings, project, peers, honcho: Some(_), .. }) = context else {
        return variables;
    };
    if consent::in_project(settings, project, Use::Recall).is_ok() {
        variables.extend([
            ("HONCHO_URL", settings.base_url.clone()),
            ("HONCHO_WORKSPACE_ID", peers.workspace.to_string()),
            ("HONCHO_PEER_ID", peers.user.to_string()),
            // The name and not the id: an OpenCode started from that shell would prefix it again.
            ("HONCHO_PEER_NAME", settings.peer_name.clone()),
        ]);
        let key = settings.api_key().filter(|_| settings.shell_api_key);
        variables.extend(key.map(|key| (KEY, key.expose_secret().to_owned())));
    }
    variables
}
