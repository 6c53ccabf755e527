//! `opencode-honcho`: memory for SSH sessions, containers and scripts.

mod account;
mod arguments;
mod delivery;
mod doctor;
mod export;
mod facts;
mod failure;
mod flush;
pub mod import;
mod index;
mod input;
mod mcp;
mod output;
mod purge;
mod recall;
mod refill;
mod search;
mod settings;
mod setup;
mod status;
mod stream;

use std::path::PathBuf;
use std::sync::Arc;

use clap::Parser;
pub use failure::Exit;

use self::arguments::{Arguments, Command};
use self::failure::{Failure, Result};
use self::output::Output;
use crate::config::{Environment, global_config_path_option};
use crate::engine::{Engine, Options};
use crate::memory::Memory;
use crate::notices::Level;
use crate::redact::Redacted;
use crate::timings::Timings;

struct Invocation {
    engine: Arc<Engine>,
    directory: PathBuf,
    is_directory_named: bool,
    out: Output,
}

impl Invocation {
    fn open(arguments: &Arguments, env: Environment) -> Result<Self> {
        let directory = project_directory(arguments)?;
        Ok(Self {
            engine: open_engine(directory.clone(), env),
            directory,
            is_directory_named: arguments.directory.is_some(),
            out: Output { json: arguments.json },
        })
    }

    fn memory(&self) -> Result<Memory> {
        self.engine
            .memory(None)
            .map_err(|paused| Failure::new(Exit::Settings, format!("memory is paused: {paused}")))
    }
}

fn open_engine(directory: PathBuf, env: Environment) -> Arc<Engine> {
    let options = Options {
        directory: directory.clone(),
        worktree: directory,
        config_path: global_config_path_option(&env),
        env,
        host_version: None,
        timings: Timings::scaled(1.0),
    };
    // Lesser notices are about delivery, which each command reports in its result.
    let listener = |level, message: Redacted| {
        if matches!(level, Level::Error) {
            output::note(&output::for_shell(&message));
        }
    };
    Engine::new(options, Box::new(listener))
}

/// The path that OpenCode would report if it were started there.
fn project_directory(arguments: &Arguments) -> Result<PathBuf> {
    let entered = arguments.directory.as_ref().map_or(Ok(()), std::env::set_current_dir);
    entered.and_then(|()| std::env::current_dir()).map_err(|error| {
        Failure::new(
            Exit::Usage,
            format!("cannot use the project's directory ({error}); name one with --directory"),
        )
    })
}

pub async fn run(argv: Vec<String>, env: Environment) -> Exit {
    let arguments = match Arguments::try_parse_from(argv) {
        Ok(arguments) => arguments,
        Err(error) if error.use_stderr() => {
            output::to_stderr(&arguments::without_input(error).render().ansi().to_string());
            return Exit::Usage;
        }
        Err(help) => {
            return output::to_stdout(&help.render().ansi().to_string())
                .map_or(Exit::Failed, |()| Exit::Done);
        }
    };
    let out = Output { json: arguments.json };
    let outcome = match Invocation::open(&arguments, env) {
        Ok(invocation) => dispatch(&invocation, arguments.command).await.map_err(|failure| {
            Failure::new(
                failure.exit,
                output::for_shell(&invocation.engine.notices().redact(&failure.message)),
            )
        }),
        Err(failure) => Err(failure),
    };
    outcome.unwrap_or_else(|failure| {
        out.failure(&failure);
        failure.exit
    })
}

async fn dispatch(invocation: &Invocation, command: Command) -> Result {
    match command {
        Command::Status => status::run(invocation).await,
        Command::Doctor => doctor::run(invocation).await,
        Command::Setup(arguments) => setup::run(invocation, arguments).await,
        Command::Login(arguments) => account::login(invocation, &arguments).await,
        Command::Logout { revoke } => account::logout(invocation, revoke).await,
        Command::Config(command) => settings::run(invocation, command).await,
        Command::Search(arguments) => search::run(invocation, &arguments).await,
        Command::Remember(arguments) => facts::remember(invocation, arguments).await,
        Command::Edit(arguments) => facts::edit(invocation, arguments).await,
        Command::Show { id } => facts::show(invocation, &id).await,
        Command::Forget { id, wait } => facts::forget(invocation, &id, wait.timeout).await,
        Command::Export(arguments) => export::run(invocation, &arguments).await,
        Command::Import(arguments) => import::run(invocation, arguments).await,
        Command::Mcp => Ok(mcp::run(invocation).await),
        Command::Recall { prompt } => recall::run(invocation, &prompt).await,
        Command::Index => index::run(invocation).await,
        Command::Flush(arguments) => flush::run(invocation, &arguments).await,
        Command::Purge { yes } => purge::run(invocation, yes).await,
    }
}
