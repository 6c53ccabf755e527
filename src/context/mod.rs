//! What every flow starts from: today's settings, resolved for one project directory.

pub mod consent;
mod health;
mod model;
pub mod secrets;

use std::path::PathBuf;
use std::sync::Arc;

pub use health::{Channel, Health};
use parking_lot::Mutex;

use self::consent::{Off, Use};
use crate::config::{Config, ConfigError, Settings};
use crate::fact::MemoryItem;
use crate::honcho::wire::Pair;
use crate::honcho::{Caller, Honcho, Transport};
use crate::identity::{IdentityError, Peers, Project, SessionName};
use crate::notices::Notices;
use crate::redact::{PatternError, Redacted, Redactor};
use crate::store::Store;
use crate::timings::Timings;

use crate::store::destinations::{Destination, SessionTarget};

/// What outlives a change of settings.
pub struct Services {
    pub config: Arc<Config>,
    pub store: Store,
    pub notices: Arc<Notices>,
    pub caller: Arc<Caller>,
    pub health: Health,
    pub timings: Timings,
}

/// Why memory cannot run until the user mends a setting.
#[derive(Debug, thiserror::Error)]
pub enum Paused {
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(transparent)]
    Identity(#[from] IdentityError),
    #[error(transparent)]
    Pattern(#[from] PatternError),
}

pub struct ProjectContext {
    pub services: Arc<Services>,
    /// Grows with every change of settings.
    pub revision: u64,
    pub settings: Arc<Settings>,
    pub peers: Peers,
    pub project: Project,
    pub redactor: Redactor,
    pub destination: Destination,
    /// `None` when local only, so that nothing can open a connection.
    pub honcho: Option<Honcho>,
}

impl ProjectContext {
    pub fn store(&self) -> &Store {
        &self.services.store
    }

    pub fn notices(&self) -> &Notices {
        &self.services.notices
    }

    pub fn allows(&self, purpose: Use) -> Result<(), Off> {
        consent::in_project(&self.settings, &self.project, purpose)
    }

    /// Whether the settings still are what this context was made from.
    pub fn is_current(&self) -> bool {
        self.services.config.load().is_ok_and(|settings| Arc::ptr_eq(&settings, &self.settings))
    }

    /// Stored text may be older than the user's latest pattern.
    pub fn recheck(&self, stored: Redacted) -> Redacted {
        if self.settings.redact_patterns.is_empty() { stored } else { self.redactor.text(&stored) }
    }

    pub fn recheck_all(&self, items: &[MemoryItem]) -> Vec<MemoryItem> {
        items
            .iter()
            .map(|item| MemoryItem { content: self.recheck(item.content.clone()), ..item.clone() })
            .collect()
    }

    /// Where a chat in this project goes now.
    pub fn target(&self, chat: Option<&str>) -> SessionTarget {
        self.target_in(&self.project, chat, self.project.branch())
    }

    pub fn target_in(&self, project: &Project, chat: Option<&str>, branch: Option<String>) -> SessionTarget {
        SessionTarget {
            name: SessionName::new(&self.settings, &self.peers, project, chat, branch.as_deref()),
            destination: self.destination.clone(),
            agent: self.peers.agent.clone(),
            project: project.clone(),
            project_name: self
                .redactor
                .text(&project.path().file_name().unwrap_or_default().to_string_lossy().replace(": ", " ")),
            branch,
        }
    }

    /// The collection that holds what is known about the user.
    pub fn about_user(&self) -> Pair<'_> {
        Pair { observer: self.peers.observer(), observed: &self.peers.user }
    }

    pub fn about_agent(&self) -> Pair<'_> {
        Pair { observer: &self.peers.agent, observed: &self.peers.agent }
    }
}

pub struct ContextLoader {
    pub services: Arc<Services>,
    directory: PathBuf,
    worktree: PathBuf,
    last: Mutex<Option<Arc<ProjectContext>>>,
}

impl ContextLoader {
    pub fn new(services: Services, directory: PathBuf, worktree: PathBuf) -> Self {
        Self { services: Arc::new(services), directory, worktree, last: Mutex::default() }
    }

    /// Looks at the config file each time, so that an edit needs no restart.
    pub fn load(&self) -> Result<Arc<ProjectContext>, Paused> {
        let mut last = self.last.lock();
        let settings = self.services.config.load_for_use()?;
        if let Some(context) = last.as_ref().filter(|context| Arc::ptr_eq(&context.settings, &settings)) {
            return Ok(context.clone());
        }
        let revision = last.as_ref().map_or(0, |context| context.revision) + 1;
        let context = Arc::new(ProjectContext { revision, ..self.preview(settings)? });
        self.services.notices.redact_with(context.redactor.clone());
        Ok(last.insert(context).clone())
    }

    /// What [`Self::load`] last gave, without a look at the file.
    pub fn latest(&self) -> Option<Arc<ProjectContext>> {
        self.last.lock().clone()
    }

    fn project(&self) -> Project {
        Project::locate_under(Some(&self.services.config.env().home()), &self.directory, &self.worktree)
    }

    /// The context that `settings` would give.
    pub fn preview(&self, settings: Arc<Settings>) -> Result<ProjectContext, Paused> {
        let services = self.services.clone();
        let peers = Peers::new(&settings)?;
        let honcho = settings.configured().then(|| {
            let transport = Transport {
                config: services.config.clone(),
                settings: settings.clone(),
                caller: services.caller.clone(),
                timeout: services.timings.request,
            };
            Honcho::new(transport, peers.workspace.clone())
        });
        let destination = Destination {
            endpoint: if honcho.is_some() { settings.base_url.clone() } else { String::new() },
            workspace: peers.workspace.clone(),
            user: peers.user.clone(),
            observer: peers.target().map(|_| peers.agent.clone()),
        };
        let redactor = Redactor::new(&settings.redact_patterns, &settings.secrets())?;
        let project = self.project();
        Ok(ProjectContext { services, revision: 0, settings, peers, project, redactor, destination, honcho })
    }
}
