//! Wires the flows together for one project directory.

mod amendments;
mod event_queue;
mod hints;
mod hooks;
mod lifecycle;
mod migration;
mod requests;
mod secrets;
pub mod shell_env;
mod withholding;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Once};

pub use hooks::Prompt;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use self::event_queue::EventQueue;
use crate::capture::live::LiveChats;
use crate::config::{Config, Environment};
use crate::timings::Timings;

use crate::context::secrets::ChatSecrets;
use crate::context::{ContextLoader, Health, Paused, ProjectContext, Services};
use crate::honcho::Caller;
use crate::import::transfer::catch_up::CatchUp;
use crate::index::Indexer;
use crate::inject::Injector;
use crate::log::Log;
use crate::memory::{Memory, MemoryError};
use crate::notices::{Listener, Notices, Topic};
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
    pub timings: Timings,
}

pub struct Engine {
    pub loader: Arc<ContextLoader>,
    pub sender: Arc<Sender>,

    pub injector: Injector,
    indexer: Arc<Indexer>,
    pub catch_up: CatchUp,
    live: LiveChats,
    events: EventQueue,
    scans: EventQueue,
    secrets: ChatSecrets,
    /// The last look for forgotten facts got no answer in time.
    store_is_silent: AtomicBool,
    tool_calls: Mutex<HashMap<String, CancellationToken>>,
    awake: Once,
    pub stop: CancellationToken,
}

impl Engine {
    /// Opens nothing and starts nothing.
    pub fn new(options: Options, listener: Listener) -> Arc<Self> {
        let config = Arc::new(Config::new(options.env, options.config_path.as_deref()));
        let folder = config.state_dir();
        let notices = Arc::new(Notices::new(Log::new(&folder), listener));
        let services = Services {
            store: Store::new(&folder, notices.clone(), migration::finish),
            caller: Arc::new(Caller::new(options.host_version.as_deref())),
            health: Health::default(),
            timings: options.timings,
            config,
            notices,
        };
        let loader = Arc::new(ContextLoader::new(services, options.directory, options.worktree));
        let stop = CancellationToken::new();
        let sender = Arc::new(Sender::new(loader.clone(), stop.clone()));
        Arc::new(Self {
            sender,
            injector: Injector::new(loader.clone(), stop.clone()),
            indexer: Arc::new(Indexer::new(loader.clone(), stop.clone())),
            catch_up: CatchUp::default(),
            live: LiveChats::default(),
            events: EventQueue::default(),
            scans: EventQueue::default(),
            secrets: ChatSecrets::default(),
            store_is_silent: AtomicBool::default(),
            tool_calls: Mutex::default(),
            awake: Once::new(),
            loader,
            stop,
        })
    }

    pub fn notices(&self) -> &Notices {
        &self.loader.services.notices
    }

    /// `None` while memory is paused, which the user is told once.
    fn context(&self) -> Option<Arc<ProjectContext>> {
        match self.loader.load() {
            Ok(context) => {
                self.notices().clear(Topic::Config);
                Some(context)
            }
            Err(paused) => {
                self.notices().raise(Topic::Config, &format!("Memory is paused: {paused}"));
                None
            }
        }
    }

    pub fn memory(&self, chat: Option<Chat>) -> Result<Memory, Paused> {
        Ok(Memory { context: self.loader.load()?, sender: self.sender.clone(), chat })
    }

    pub fn tools(&self) -> Vec<Definition> {
        tools::offered(self.loader.services.config.load().ok().as_deref())
    }

    /// `id` is what [`Self::cancel_tool`] takes.
    pub fn call_tool(self: &Arc<Self>, id: String, mut call: Call) -> impl Future<Output = Outcome> + use<> {
        let (engine, cancel) = (self.clone(), self.stop.child_token());
        self.tool_calls.lock().insert(id.clone(), cancel.clone());
        let known = self.known(&call.chat);
        async move {
            let known = known.await;
            if let Ok(context) = engine.loader.load() {
                call.redact_wording(&known.added_to(&context.redactor));
            }
            let toolbox = Toolbox { loader: engine.loader.clone(), sender: engine.sender.clone() };
            let outcome = cancel.run_until_cancelled(Box::pin(toolbox.call(&call))).await;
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
