//! The `honcho_*` tools for any agent that speaks the Model Context Protocol.

mod catalogue;
mod project;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use futures_util::future::join_all;
use parking_lot::Mutex;
pub use project::ProjectChoice;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_util::sync::CancellationToken;

use crate::engine::Engine;
use crate::store::chats::Chat;
use crate::tools::{Call, Outcome};

/// The protocol does not say which chat a call is from.
const CHAT: &str = "mcp";

pub struct Server {
    project: ProjectChoice,
    open: Box<dyn Fn(PathBuf) -> Arc<Engine> + Send + Sync>,
    /// Rewords advice that names OpenCode's slash commands.
    reword: fn(&str) -> String,
    engines: Mutex<HashMap<PathBuf, Arc<Engine>>>,
}

impl Server {
    pub fn new(
        project: ProjectChoice,
        open: impl Fn(PathBuf) -> Arc<Engine> + Send + Sync + 'static,
        reword: fn(&str) -> String,
    ) -> Self {
        Self { project, open: Box::new(open), reword, engines: Mutex::default() }
    }

    /// Answers until `input` ends or `stop` says so, and then sends what is waiting for a short while.
    pub async fn run(
        self,
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
        stop: CancellationToken,
    ) {
        let server = Arc::new(self);
        // A client may leave before its handshake, as one that only probes does.
        if let Ok(service) = server.clone().serve_with_ct((input, output), stop).await {
            drop(service.waiting().await);
        }
        let engines = std::mem::take(&mut *server.engines.lock());
        join_all(engines.into_values().map(Engine::dispose)).await;
    }

    fn engine(&self, directory: PathBuf) -> Arc<Engine> {
        self.engines
            .lock()
            .entry(directory)
            .or_insert_with_key(|directory| (self.open)(directory.clone()))
            .clone()
    }

    /// The settings that decide this are the same for every project.
    fn tools(&self) -> Vec<rmcp::model::Tool> {
        catalogue::tools(self.engine(self.project.fallback()).tools())
    }

    fn result(&self, outcome: Outcome) -> CallToolResult {
        match outcome {
            Outcome::Done(text)
                if serde_json::from_str::<Value>(&text).is_ok_and(|result| result["ok"] == false) =>
            {
                CallToolResult::error(vec![ContentBlock::text((self.reword)(&text))])
            }
            Outcome::Done(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Outcome::NeedsApproval(_) => {
                CallToolResult::error(vec![ContentBlock::text(catalogue::WAS_FORGOTTEN)])
            }
        }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("opencode-honcho", env!("CARGO_PKG_VERSION")))
            .with_instructions(catalogue::instructions(&self.tools()))
    }

    fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> impl Future<Output = Result<ListToolsResult, ErrorData>> {
        std::future::ready(Ok(ListToolsResult::with_all_items(self.tools())))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        catalogue::check(&request.name).map_err(|cause| ErrorData::invalid_params(cause, None))?;
        let engine = match self.project.directory(&request, &context).await {
            Ok(directory) => self.engine(directory),
            Err(question) => return Ok(CallToolResponse::InputRequired(question)),
        };
        let chat = Chat { id: CHAT.into(), parent: None };
        if let Ok(project) = engine.loader.load() {
            engine.awaken(&project);
            engine.catch_up.for_chat(&project, &chat, &engine.stop);
        }
        let (id, arguments) = (context.id.to_string(), request.arguments.unwrap_or_default().into());
        let call =
            engine.call_tool(id.clone(), Call { name: request.name.into(), arguments, chat, approved: None });
        let cancel = async {
            context.ct.cancelled().await;
            engine.cancel_tool(&id);
            std::future::pending().await
        };
        let outcome = tokio::select! {
            outcome = Box::pin(call) => outcome,
            never = cancel => never,
        };
        Ok(self.result(outcome).into())
    }

    async fn on_roots_list_changed(&self, _: NotificationContext<RoleServer>) {
        self.project.forget_root().await;
    }
}
