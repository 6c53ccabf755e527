//! What the TUI shows and does. Its flows only ask questions; the rules and the lines to show are here.

mod browse;
mod glance;
pub mod import;
mod printable;
pub mod report;
mod request;
pub mod settings;
pub mod setup;
pub mod signin;
pub mod status;
mod switch;
mod tally;
mod terminal;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
pub use printable::printable;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use self::glance::Glance;
use self::import::Imports;
use self::report::{Report, Row, Tone, sentence};
use self::request::{Asker, Request};
use self::signin::SignIn;
use self::status::Live;
use self::tally::Tally;
use self::terminal::Terminal;
use crate::import::Import;
use crate::memory::{Memory, MemoryError, Result};
use crate::scope::Resolver;
use crate::scope::consent::Off;
use crate::sender::Sender;
use crate::shell_env;
use crate::store::chats::{self, Chat};

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Success,
    Warning,
}

/// A toast that says how a change went.
#[derive(Serialize)]
pub struct Outcome {
    pub level: Level,
    pub message: String,
}

impl Outcome {
    fn new(level: Level, message: &str) -> Self {
        Self { level, message: printable(message.trim_end()) }
    }

    fn done(message: &str) -> Self {
        Self::new(Level::Success, message)
    }
}

pub struct Control {
    resolver: Arc<Resolver>,
    sender: Arc<Sender>,
    tally: Tally,
    sign_in: SignIn,
    imports: Imports,
    running: Mutex<HashMap<String, CancellationToken>>,
    stop: CancellationToken,
}

impl Control {
    pub fn new(resolver: Arc<Resolver>, sender: Arc<Sender>, stop: CancellationToken) -> Self {
        Self {
            resolver,
            sender,
            tally: Tally::default(),
            sign_in: SignIn::default(),
            imports: Imports::default(),
            running: Mutex::default(),
            stop,
        }
    }

    /// Gives `{ok: result}` or `{error: message}`. The request can be cancelled as soon as this returns.
    pub fn request(self: &Arc<Self>, body: Value) -> impl Future<Output = Value> + use<> {
        // The parser's own message would quote the request, which may hold a key.
        let parsed = Asker::deserialize(&body).ok().zip(serde_json::from_value(body).ok());
        let (control, cancel) = (self.clone(), self.stop.child_token());
        let id = parsed.as_ref().and_then(|(asker, _)| asker.id.clone());
        if let Some(id) = &id {
            self.running.lock().insert(id.clone(), cancel.clone());
        }
        async move {
            let Some((asker, request)) = parsed else {
                return json!({ "error": "The plugin does not know that request. After an update, restart OpenCode." });
            };
            let result = cancel.run_until_cancelled(Box::pin(control.dispatch(&asker, request))).await;
            if let Some(id) = &id {
                control.running.lock().remove(id);
            }
            match result {
                Some(Ok(value)) => json!({ "ok": value }),
                Some(Err(error)) => json!({ "error": control.explain(&error) }),
                None => json!({ "error": "Cancelled." }),
            }
        }
    }

    fn explain(&self, error: &MemoryError) -> String {
        let text = match error {
            MemoryError::Paused(cause) => format!("memory is paused: {cause}"),
            error => error.to_string(),
        };
        sentence(&self.resolver.services.notices.redact(&printable(&text)))
    }

    /// Whether or not it is on.
    fn unchecked_memory(&self, asker: &Asker) -> Result<Memory> {
        let chat = asker.chat.clone().map(|id| Chat { id, parent: None });
        Ok(Memory { scope: self.resolver.resolve()?, sender: self.sender.clone(), chat })
    }

    fn memory(&self, asker: &Asker) -> Result<Memory> {
        if asker.terminal.is_off() { Err(Off::Everywhere.into()) } else { self.unchecked_memory(asker) }
    }

    async fn dispatch(&self, asker: &Asker, request: Request) -> Result<Value> {
        let resolver = &*self.resolver;
        Ok(match request {
            Request::Cancel { target } => {
                json!(self.running.lock().get(&target).map(CancellationToken::cancel))
            }
            Request::Glance { changed } => json!(match self.memory(asker) {
                Ok(memory) => Glance::take(&memory, &self.tally, changed).await,
                Err(MemoryError::Off(off)) => Glance::off(off),
                Err(error) => Glance::paused(&self.explain(&error)),
            }),
            Request::Greet => json!({ "warning": asker.terminal.warning(resolver.services.config.env()) }),
            Request::BeforePrompt => json!(self.before_prompt(asker).await?),
            Request::Status => json!(self.with_warning(asker, self.status(asker).await?)),
            Request::Settings => json!(self.with_warning(asker, settings::report(resolver)?)),
            Request::Fields => json!(settings::fields(resolver)),
            Request::Caution { key, text } => {
                json!(settings::caution(resolver, &settings::change(&key, &text)?))
            }
            Request::Set { key, text } => {
                self.changed(settings::apply(resolver, settings::change(&key, &text)?).await?)
            }
            Request::UpgradePending => json!(self.memory(asker).is_ok_and(|memory| {
                let settings = &memory.scope.settings;
                settings.enabled && settings.configured() && !settings.observation_mode_stamped
            })),
            Request::SetupStart => json!(setup::start(resolver)?),
            Request::SetupAddress { url } => json!(setup::address(resolver, &url)?),
            Request::SetupFinish(answers) => self.changed(setup::finish(resolver, &answers).await?),
            Request::LoginWays { url } => json!(signin::ways(resolver, &url).await?),
            Request::LoginStart { url, way, peer_name } => {
                json!(self.sign_in.start(resolver, &url, way, peer_name.as_deref()).await?)
            }
            Request::LoginFinish { pasted } => {
                self.changed(self.sign_in.finish(resolver, pasted.as_deref()).await?)
            }
            Request::LoginEnd => json!(self.sign_in.end()),
            Request::CredentialInUse => json!(signin::in_use(resolver)?),
            Request::Logout { revoke_shared } => json!(signin::log_out(resolver, revoke_shared).await?),
            Request::Switch { on: true, .. } if asker.terminal.is_off() => {
                json!(Outcome::new(Level::Warning, "HONCHO_ENABLED keeps memory off in this terminal."))
            }
            Request::Switch { reach, on } => {
                self.changed(switch::turn(resolver, self.unchecked_memory(asker)?, reach, on).await?)
            }
            Request::Given => json!(browse::given(&self.memory(asker)?).await?),
            Request::Conclusions { query } => json!(browse::conclusions(&self.memory(asker)?, &query).await?),
            Request::Remember { content } => {
                let saved = self.memory(asker)?.remember(&content).await?;
                json!(Outcome::done(if saved.is_new { "Remembered." } else { "That was known already." }))
            }
            Request::ImportPeriod(selection) => json!(selection.period(crate::clock::now())?),
            Request::ImportStart(order) => {
                let sender = self.memory(asker)?.sender;
                json!(
                    self.imports.start(Import::new(self.resolver.clone(), sender, order), &self.stop).await?
                )
            }
            Request::ImportStep(step) => json!(self.imports.step(step).await?),
            Request::Forget { target } => {
                json!(self.memory(asker)?.forget(&target).await?)
            }
        })
    }

    /// New settings may let what was waiting go.
    fn changed(&self, result: impl Serialize) -> Value {
        if self.resolver.services.store.path().exists() {
            self.sender.wake_messages();
            self.sender.wake_conclusions();
        }
        json!(result)
    }

    /// The service would capture this terminal's prompt, so its chat becomes private first.
    async fn before_prompt(&self, asker: &Asker) -> Result<()> {
        if asker.terminal.is_off_alone(self.resolver.services.config.env()) {
            switch::set_private(&self.resolver, asker.chat.as_deref(), true).await?;
        }
        Ok(())
    }

    /// As [`Self::before_prompt`], for a prompt that has reached the service and cannot be refused.
    /// Gives what that terminal should be told.
    pub async fn follow_terminal(
        &self,
        chat: Chat,
        variables: Option<HashMap<String, String>>,
    ) -> Option<String> {
        let services = &self.resolver.services;
        let Some(variables) = variables else { return Some(terminal::UNSEEN.into()) };
        let (env, scope) = (services.config.env(), self.resolver.resolve().ok());
        let terminal = Terminal::with(variables, &shell_env::variables(scope.as_deref(), env), env);
        if terminal.is_off_alone(env) {
            let _ = services.store.keep(0, move |db| chats::set_private(db, chat.root(), true)).await;
        }
        terminal.warning(env).filter(|_| !terminal.is_off())
    }

    async fn status(&self, asker: &Asker) -> Result<Report> {
        let memory = self.unchecked_memory(asker)?;
        if !asker.terminal.is_off() {
            return Ok(status::report(&memory).await);
        }
        let mut status = memory.status().await;
        status.off = Some("HONCHO_ENABLED turns memory off in this terminal".into());
        Ok(status::describe(&memory, &status, &Live::default()))
    }

    fn with_warning(&self, asker: &Asker, mut report: Report) -> Report {
        if let Some(warning) = asker.terminal.warning(self.resolver.services.config.env()) {
            report.sections.insert(0, vec![Row::note(warning).tone(Tone::Warning)].into());
        }
        report
    }
}
