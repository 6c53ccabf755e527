//! Wires the flows together for one project directory.

mod hooks;
mod lifecycle;
mod order;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Once};

pub use hooks::Prompt;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use self::order::Order;
use crate::capture::live::LiveChats;
use crate::clock::Pace;
use crate::config::{Config, Environment};
use crate::control::Control;
use crate::honcho::Caller;
use crate::log::Log;
use crate::memory::{Memory, MemoryError};
use crate::notices::{Listener, Notices, Topic};
use crate::recall::Recall;
use crate::scope::{Health, Paused, Resolver, Scope, Services};
use crate::sender::Sender;
use crate::store::Store;
use crate::store::chats::Chat;
use crate::tools::definitions::Definition;
use crate::tools::{self, Call, Outcome, Toolbox};

pub struct Options {
    pub directory: PathBuf,
    pub worktree: PathBuf,
    pub env: Environment,
    pub host_version: Option<String>,
    pub config_path: Option<String>,
    pub pace: Pace,
}

pub struct Engine {
    pub resolver: Arc<Resolver>,
    pub sender: Arc<Sender>,
    pub control: Arc<Control>,
    recall: Recall,
    live: LiveChats,
    order: Order,
    tool_calls: Mutex<HashMap<String, CancellationToken>>,
    awake: Once,
    stop: CancellationToken,
}

impl Engine {
    /// Opens nothing and starts nothing.
    pub fn new(options: Options, listener: Listener) -> Arc<Self> {
        let config = Arc::new(Config::new(options.env, options.config_path.as_deref()));
        let folder = config.state_dir();
        let notices = Arc::new(Notices::new(Log::new(&folder), listener));
        let services = Services {
            store: Store::new(&folder, notices.clone()),
            caller: Arc::new(Caller::new(options.host_version.as_deref())),
            health: Health::default(),
            pace: options.pace,
            config,
            notices,
        };
        let resolver = Arc::new(Resolver::new(services, options.directory, options.worktree));
        let stop = CancellationToken::new();
        let sender = Arc::new(Sender::new(resolver.clone(), stop.clone()));
        Arc::new(Self {
            control: Arc::new(Control::new(resolver.clone(), sender.clone(), stop.clone())),
            sender,
            recall: Recall::new(resolver.clone(), stop.clone()),
            live: LiveChats::default(),
            order: Order::default(),
            tool_calls: Mutex::default(),
            awake: Once::new(),
            resolver,
            stop,
        })
    }

    pub fn notices(&self) -> &Notices {
        &self.resolver.services.notices
    }

    /// `None` while memory is paused, which the user is told once.
    fn scope(&self) -> Option<Arc<Scope>> {
        match self.resolver.resolve() {
            Ok(scope) => {
                self.notices().clear(Topic::Config);
                Some(scope)
            }
            Err(paused) => {
                self.notices().raise(Topic::Config, &format!("Memory is paused: {paused}"));
                None
            }
        }
    }

    pub fn memory(&self, chat: Option<Chat>) -> Result<Memory, Paused> {
        Ok(Memory { scope: self.resolver.resolve()?, sender: self.sender.clone(), chat })
    }

    pub fn tools(&self) -> Vec<Definition> {
        tools::offered(self.resolver.services.config.load().ok().as_deref())
    }

    /// `id` is what [`Self::cancel_tool`] takes.
    pub fn call_tool(self: &Arc<Self>, id: String, call: Call) -> impl Future<Output = Outcome> + use<> {
        let (engine, cancel) = (self.clone(), self.stop.child_token());
        self.tool_calls.lock().insert(id.clone(), cancel.clone());
        async move {
            let toolbox = Toolbox { resolver: engine.resolver.clone(), sender: engine.sender.clone() };
            let outcome = cancel.run_until_cancelled(toolbox.call(&call)).await;
            engine.tool_calls.lock().remove(&id);
            outcome.unwrap_or_else(|| {
                toolbox.failure(&call.name, &MemoryError::Invalid("the call was cancelled".into()))
            })
        }
    }

    pub fn cancel_tool(&self, id: &str) {
        if let Some(cancel) = self.tool_calls.lock().get(id) {
            cancel.cancel();
        }
    }
}
