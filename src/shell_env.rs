//! The `HONCHO_*` variables that the agent's shells get.

use secrecy::ExposeSecret;

use crate::scope::Scope;
use crate::scope::consent::{self, Use};

const KEY: &str = "HONCHO_API_KEY";

pub fn variables(scope: &Scope) -> Vec<(&'static str, String)> {
    let settings = &scope.settings;
    let mut variables = Vec::new();
    let active = settings.configured() && consent::in_project(settings, &scope.project, Use::Recall).is_ok();
    if active {
        variables.extend([
            ("HONCHO_URL", settings.base_url.clone()),
            ("HONCHO_WORKSPACE_ID", scope.peers.workspace.to_string()),
            ("HONCHO_PEER_ID", scope.peers.user.to_string()),
            // The name and not the id: an OpenCode started from that shell would prefix it again.
            ("HONCHO_PEER_NAME", settings.peer_name.clone()),
        ]);
    }
    if settings.shell_api_key {
        variables
            .extend(settings.api_key().filter(|_| active).map(|key| (KEY, key.expose_secret().to_owned())));
    } else if scope.services.config.env().get(KEY).is_some() {
        // Shells would inherit it from OpenCode's own environment.
        variables.push((KEY, String::new()));
    }
    variables
}
