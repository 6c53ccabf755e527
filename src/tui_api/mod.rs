//! Answers the dialogs' requests. Their flows only ask questions; the rules are below this.

mod browse;
mod import;
mod model;
mod request;
mod terminal;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use self::import::Imports;
use self::request::{Asker, Request};
use self::terminal::Terminal;
use crate::account::signin::{self, SignIn};
use crate::account::{Level, Outcome, left_behind, settings, setup, switch};
use crate::context::ContextLoader;
use crate::context::consent::Off;
use crate::engine::{Engine, shell_env};
use crate::memory::remember::NewFact;
use crate::memory::{Author, Memory, MemoryError, Result};
use crate::sender::Sender;
use crate::store::chats::{self, Chat};
use crate::text::{printable, sentence};
use crate::view::conclusion_counter::ConclusionCounter;
use crate::view::footer::FooterAndSidebar;
use crate::view::report::{Report, Row, Tone};
use crate::view::status::Status;
use crate::view::{self, status_report};

pub struct TuiApi {
    loader: Arc<ContextLoader>,
    sender: Arc<Sender>,
    counter: ConclusionCounter,
    sign_in: SignIn,
    imports: Imports,
    running: Mutex<HashMap<String, CancellationToken>>,
    stop: CancellationToken,
}

impl TuiApi {
    pub fn new(engine: &Engine) -> Self {
        Self {
            loader: engine.loader.clone(),
            sender: engine.sender.clone(),
            counter: ConclusionCounter::default(),
            sign_in: SignIn::default(),
            imports: Imports::default(),
            running: Mutex::default(),
            stop: engine.stop.clone(),
        }
    }

    /// Gives `{ok: result}` or `{error: message}`. The request can be cancelled as soon as this returns.
    pub fn request(self: &Arc<Self>, body: Value) -> impl Future<Output = Value> + use<> {
        // The parser's own message would quote the request, which may hold a key.
        let parsed = Asker::deserialize(&body).ok().zip(serde_json::from_value(body).ok());
        let (api, cancel) = (self.clone(), self.stop.child_token());
        let id = parsed.as_ref().and_then(|(asker, _)| asker.id.clone());
        if let Some(id) = &id {
            self.running.lock().insert(id.clone(), cancel.clone());
        }
        async move {
            let Some((asker, request)) = parsed else {
                return json!({ "error": "The plugin does not know that request. After an update, restart OpenCode." });
            };
            let result = cancel.run_until_cancelled(Box::pin(api.dispatch(&asker, request))).await;
            if let Some(id) = &id {
                api.running.lock().remove(id);
            }
            match result {
                Some(Ok(value)) => json!({ "ok": value }),
                Some(Err(error)) => json!({ "error": api.explain(&error) }),
                None => json!({ "error": "Cancelled." }),
            }
        }
    }

    fn explain(&self, error: &MemoryError) -> String {
        let text = match error {
            MemoryError::Paused(cause) => format!("memory is paused: {cause}"),
            error => error.to_string(),
        };
        sentence(&self.loader.services.notices.redact(&printable(&text)))
    }

    /// Whether or not it is on.
    fn unchecked_memory(&self, asker: &Asker) -> Result<Memory> {
        let chat = asker.chat.clone().map(|id| Chat { id, parent: None });
        Ok(Memory { context: self.loader.load()?, sender: self.sender.clone(), chat })
    }

    fn memory(&self, asker: &Asker) -> Result<Memory> {
        if asker.terminal.is_off() { Err(Off::Everywhere.into()) } else { self.unchecked_memory(asker) }
    }

    async fn dispatch(&self, asker: &Asker, request: Request) -> Result<Value> {
        let loader = &*self.loader;
        Ok(match request {
            Request::Cancel { target } => {
                json!(self.running.lock().get(&target).map(CancellationToken::cancel))
            }
            Request::FooterAndSidebar { changed } => json!(match self.memory(asker) {
                Ok(memory) => FooterAndSidebar::take(&memory, &self.counter, changed).await,
                Err(MemoryError::Off(off)) => FooterAndSidebar::off(off),
                Err(error) => FooterAndSidebar::paused(&self.explain(&error)),
            }),
            Request::Greet => json!({ "warning": asker.terminal.warning(loader.services.config.env()) }),
            Request::BeforePrompt => json!(self.before_prompt(asker).await?),
            Request::Status => json!(self.with_warning(asker, self.status(asker).await?)),
            Request::Settings => json!(self.with_warning(asker, view::settings::report(loader)?)),
            Request::Fields => json!(view::settings::fields(loader)),
            Request::Caution { key, text } => {
                json!(settings::caution(loader, &settings::change(&key, &text)?))
            }
            Request::Set { key, text } => {
                self.changed(settings::apply(loader, settings::change(&key, &text)?).await?)
            }
            Request::UpgradePending => json!(self.memory(asker).is_ok_and(|memory| {
                let settings = &memory.context.settings;
                settings.enabled && settings.configured() && !settings.observation_mode_stamped
            })),
            Request::ModelOffer => match self.memory(asker) {
                Ok(memory) => json!(model::offer(&memory.context).await),
                Err(_) => Value::Null,
            },
            Request::ModelDownload => json!(model::download(&self.memory(asker)?.context).await),
            Request::SetupStart => json!(setup::start(loader)?),
            Request::SetupAddress { url } => json!(setup::address(loader, &url)?),
            Request::SetupFinish(answers) => self.changed(setup::finish(loader, &answers).await?),
            Request::SetupAccount => json!(left_behind::account(loader).await),
            Request::SetupLeftBehind { account } => {
                json!(left_behind::describe(&self.unchecked_memory(asker)?, account).await.ok().flatten())
            }
            Request::SetupBring { account } => {
                self.changed(left_behind::bring(&self.memory(asker)?, account).await?)
            }
            Request::LoginWays { url } => json!(signin::ways(loader, &url).await?),
            Request::LoginStart { url, way, peer_name } => {
                json!(self.sign_in.start(loader, &url, way, peer_name.as_deref()).await?)
            }
            Request::LoginFinish { pasted } => {
                self.changed(self.sign_in.finish(loader, pasted.as_deref()).await?)
            }
            Request::LoginEnd => json!(self.sign_in.end()),
            Request::CredentialInUse => json!(signin::in_use(loader)?),
            Request::Logout { revoke_shared } => json!(signin::log_out(loader, revoke_shared).await?),
            Request::Switch { on: true, .. } if asker.terminal.is_off() => {
                json!(Outcome::new(Level::Warning, "HONCHO_ENABLED keeps memory off in this terminal."))
            }
            Request::Switch { reach, on } => {
                self.changed(switch::turn(loader, self.unchecked_memory(asker)?, reach, on).await?)
            }
            Request::Given => json!(browse::given(&self.memory(asker)?).await?),
            Request::Find { query } => json!(browse::find(&self.memory(asker)?, &query).await?),
            Request::Replaced => json!(browse::replaced(&self.memory(asker)?).await?),
            Request::Details { target } => json!(browse::details(&self.memory(asker)?, &target).await?),
            Request::Edit { target, content, scope, pin } => {
                let memory = self.memory(asker)?;
                let fact = memory.edit_of(&target, content).await?;
                json!(
                    memory
                        .remember(
                            NewFact { scope: scope.or(fact.scope), pin: pin.or(fact.pin), ..fact },
                            Author::User
                        )
                        .await?
                )
            }
            Request::Remember { content } => {
                let saved = self
                    .memory(asker)?
                    .remember(NewFact { content, ..NewFact::default() }, Author::User)
                    .await?;
                json!(Outcome::done(if saved.is_new { "Remembered." } else { "That was known already." }))
            }
            Request::ImportPeriod(selection) => json!(selection.period(crate::clock::now())?),
            Request::ImportSources => json!(import::sources(loader)),
            Request::ImportFind { from } => {
                json!(self.imports.find(self.memory(asker)?.context, from).await?)
            }
            Request::ImportPull => json!(import::pull(self.memory(asker)?.context).await?),
            Request::ImportStart { from, request } => {
                let sender = self.memory(asker)?.sender;
                json!(self.imports.start(self.loader.clone(), sender, from, request, &self.stop).await?)
            }
            Request::ImportStep(step) => json!(self.imports.step(step).await?),
            Request::Forget { target } => {
                json!(self.memory(asker)?.forget(&target, Author::User).await?)
            }
        })
    }

    /// New settings may let what was waiting go.
    fn changed(&self, result: impl Serialize) -> Value {
        if self.loader.services.store.path().exists() {
            self.sender.wake_messages();
            self.sender.wake_conclusions();
        }
        json!(result)
    }

    /// The service would capture this terminal's prompt, so its chat becomes private first.
    async fn before_prompt(&self, asker: &Asker) -> Result<()> {
        if asker.terminal.is_off_alone(self.loader.services.config.env()) {
            switch::set_private(&self.loader, asker.chat.as_deref(), true).await?;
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
        let services = &self.loader.services;
        let Some(variables) = variables else { return Some(terminal::UNSEEN.into()) };
        let (env, context) = (services.config.env(), self.loader.load().ok());
        let terminal = Terminal::with(variables, &shell_env::variables(context.as_deref(), env), env);
        if terminal.is_off_alone(env) {
            let _ =
                services.store.write_with_retry(0, move |db| chats::set_private(db, chat.root(), true)).await;
        }
        terminal.warning(env).filter(|_| !terminal.is_off())
    }

    async fn status(&self, asker: &Asker) -> Result<Report> {
        let memory = self.unchecked_memory(asker)?;
        let status = if asker.terminal.is_off() {
            let off = Some("HONCHO_ENABLED turns memory off in this terminal".into());
            Status { off, ..Status::local(&memory).await }
        } else {
            Status::with_honcho(&memory).await
        };
        Ok(status_report::describe(&memory, &status))
    }

    fn with_warning(&self, asker: &Asker, mut report: Report) -> Report {
        if let Some(warning) = asker.terminal.warning(self.loader.services.config.env()) {
            report.sections.insert(0, vec![Row::note(warning).tone(Tone::Warning)].into());
        }
        report
    }
}
