//! Which project a client's calls are about.

#![expect(deprecated, reason = "roots are still how some clients name their project")]

use std::path::PathBuf;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, InputRequest, InputRequiredResult, ListRootsRequest, ListRootsResult,
    ProtocolVersion,
};
use rmcp::service::RequestContext;
use serde::Deserialize;
use tokio::sync::Mutex;
use url::Url;

use crate::config::Environment;
use crate::identity::real_path;

const LONGEST_WAIT: Duration = Duration::from_secs(2);
const ROOTS: &str = "roots";

pub struct ProjectChoice {
    fallback: PathBuf,
    /// The user named it, so the client is not asked.
    is_fixed: bool,
    /// What the client's last answer came to.
    answered: Mutex<Option<PathBuf>>,
}

impl ProjectChoice {
    pub fn new(directory: PathBuf, is_fixed: bool, env: &Environment) -> Self {
        // Claude Code does not promise to start a server in the project.
        let told = env.path("CLAUDE_PROJECT_DIR").filter(|_| !is_fixed).map(|folder| real_path(&folder));
        Self { fallback: told.unwrap_or(directory), is_fixed, answered: Mutex::default() }
    }

    pub fn fallback(&self) -> PathBuf {
        self.fallback.clone()
    }

    pub async fn forget_root(&self) {
        *self.answered.lock().await = None;
    }

    /// The error is a question for the client, which then repeats its call with the answer.
    pub async fn directory(
        &self,
        request: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<PathBuf, InputRequiredResult> {
        if self.is_fixed || context.client_capabilities().is_none_or(|offered| offered.roots.is_none()) {
            return Ok(self.fallback());
        }
        // From this revision on, a server sends no request of its own, and hears of no change.
        let revision = ProtocolVersion::V_2026_07_28;
        if context.protocol_version().is_some_and(|version| version.as_str() >= revision.as_str()) {
            let Some(answers) = &request.input_responses else {
                let question = InputRequest::ListRoots(ListRootsRequest::default());
                return Err(InputRequiredResult::from_input_requests([(ROOTS.into(), question)].into()));
            };
            return Ok(self.first_folder(
                answers.get(ROOTS).and_then(|roots| ListRootsResult::deserialize(roots).ok()),
            ));
        }
        let mut answered = self.answered.lock().await;
        if let Some(directory) = &*answered {
            return Ok(directory.clone());
        }
        let roots = tokio::time::timeout(LONGEST_WAIT, context.peer.list_roots()).await;
        Ok(answered.insert(self.first_folder(roots.ok().and_then(Result::ok))).clone())
    }

    fn first_folder(&self, answer: Option<ListRootsResult>) -> PathBuf {
        let roots = answer.into_iter().flat_map(|answer| answer.roots);
        let mut folders = roots.filter_map(|root| Url::parse(&root.uri).ok()?.to_file_path().ok());
        folders.next().map_or_else(|| self.fallback(), |folder| real_path(&folder))
    }
}
