//! What can be typed. The doc comments below are the help text.

use std::path::PathBuf;
use std::time::Duration;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Args, Parser, Subcommand, ValueEnum};

const EXIT_CODES: &str = "\
Exit codes:
  0  done                         4  Honcho refused the credential
  1  failed                       5  Honcho could not be used
  2  wrong usage                  6  kept here, not in Honcho yet
  3  memory is paused or off";

/// Set up, inspect and steer OpenCode's long-term memory
#[derive(Parser)]
#[command(name = "opencode-honcho", version, no_binary_name = true, bin_name = "opencode-honcho", after_help = EXIT_CODES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Print the result as JSON
    #[arg(long, global = true, help_heading = "Global options")]
    pub json: bool,
    /// The project, if not the current directory
    #[arg(long, short = 'C', global = true, value_name = "PATH", help_heading = "Global options")]
    pub directory: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Show the connection, this project's session and the queue
    Status,
    /// Check the whole installation, and say how to fix what is wrong
    Doctor,
    /// Connect to Honcho's cloud or your own server, or stay local
    Setup(Setup),
    /// Sign in to Honcho
    Login(Login),
    /// Sign out of Honcho
    Logout {
        /// Also revoke a sign-in that other Honcho tools share, without asking
        #[arg(long)]
        revoke: bool,
    },
    /// Show or change settings
    #[command(subcommand)]
    Config(ConfigCommand),
    /// Search conclusions and messages
    Search(Search),
    /// Save a fact, or correct one
    Remember(Remember),
    /// Show a fact or a message, with the turn that it is from
    Show {
        #[arg(allow_hyphen_values = true)]
        id: String,
    },
    /// Change a fact's words, scope or pin, or restore one that was replaced
    Edit(Edit),
    /// Forget a conclusion or a message
    Forget {
        /// An id that `search` or `export` showed
        #[arg(allow_hyphen_values = true)]
        id: String,
        #[command(flatten)]
        wait: Wait,
    },
    /// Print all that is remembered
    Export(Export),
    /// Bring in earlier chats, from OpenCode or another agent
    Import(super::import::Arguments),
    /// Serve the memory tools to another agent, over MCP on stdin and stdout
    Mcp,
    /// Show what a new chat would be given for a prompt, and why
    Recall {
        /// The prompt, or - to read it from stdin
        #[arg(required = true)]
        prompt: Vec<String>,
    },
    /// Download the embedding model if need be, and embed what has no vector yet
    Index,
    /// Send what is waiting to Honcho
    Flush(Flush),
    /// Delete the memory kept on this machine
    Purge {
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(Args)]
pub struct Setup {
    /// Use Honcho's cloud
    #[arg(long, group = "place")]
    pub cloud: bool,
    /// Use the Honcho server at this address
    #[arg(long, group = "place")]
    pub url: Option<String>,
    /// Keep memory on this machine
    #[arg(long, group = "place", conflicts_with = "key_stdin")]
    pub local: bool,
    /// Read the API key from stdin
    #[arg(long)]
    pub key_stdin: bool,
    /// The name that memory knows you by
    #[arg(long)]
    pub name: Option<String>,
    /// Honcho's workspace, which must be the key's own if it is scoped to one
    #[arg(long)]
    pub workspace: Option<String>,
}

#[derive(Args)]
pub struct Login {
    /// Approve with a short code, on any device
    #[arg(long, group = "way")]
    pub device: bool,
    /// Use an API key, from a hidden prompt or stdin
    #[arg(long, group = "way")]
    pub key: bool,
    /// Print the sign-in address without opening it
    #[arg(long, group = "way")]
    pub no_browser: bool,
    /// The Honcho server, if not the one in use
    #[arg(long)]
    pub url: Option<String>,
}

#[derive(Subcommand)]
pub enum ConfigCommand {
    /// Show one setting's value, or every setting with its source
    Get { setting: Option<String> },
    /// Check a value and save it
    Set {
        setting: String,
        /// Left out for apiKey, which is read from a hidden prompt or stdin
        #[arg(allow_negative_numbers = true)]
        value: Option<String>,
    },
    /// Remove a saved value
    Unset { setting: String },
}

#[derive(Args)]
pub struct Search {
    /// What to look for; with none, the newest conclusions are listed
    pub query: Vec<String>,
    /// Only messages of this project's session
    #[arg(long)]
    pub session: bool,
    /// Only this project's messages and facts
    #[arg(long, conflicts_with = "session")]
    pub project: bool,
    /// Only from this day on: 2026-01-31, or 30d for 30 days ago
    #[arg(long, value_name = "DAY")]
    pub since: Option<String>,
    /// Only up to the end of this day
    #[arg(long, value_name = "DAY")]
    pub until: Option<String>,
    /// List the facts that were replaced instead
    #[arg(long, conflicts_with = "query")]
    pub replaced: bool,
    /// The most conclusions, and the most messages
    #[arg(long, short = 'n', default_value_t = 10, value_name = "COUNT", value_parser = clap::value_parser!(u8).range(1..=100))]
    pub limit: u8,
}

#[derive(Args)]
pub struct Remember {
    /// The fact, or - to read it from stdin
    #[arg(required = true)]
    pub fact: Vec<String>,
    /// The id of the fact that this one corrects
    #[arg(long, value_name = "ID", allow_hyphen_values = true)]
    pub replaces: Option<String>,
    #[command(flatten)]
    pub details: FactDetails,
}

#[derive(Args)]
pub struct Edit {
    #[arg(allow_hyphen_values = true)]
    pub id: String,
    /// The new words, if they change
    pub fact: Vec<String>,
    #[command(flatten)]
    pub details: FactDetails,
}

#[derive(Args)]
pub struct FactDetails {
    /// Where it holds; user, unless the fact that it replaces says otherwise
    #[arg(long)]
    pub scope: Option<Scope>,
    /// Give it to every chat where it holds
    #[arg(long)]
    pub pin: bool,
    /// Give it only where it fits, like any other fact
    #[arg(long, conflicts_with = "pin")]
    pub unpin: bool,
    /// A file that it is about; the agent is told when it first opens that
    #[arg(long = "file", visible_alias = "files", value_name = "PATH", value_delimiter = ',')]
    pub files: Vec<String>,
    #[command(flatten)]
    pub wait: Wait,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Scope {
    Project,
    User,
}

#[derive(Args)]
pub struct Export {
    /// Markdown, unless --json is given
    #[arg(long)]
    pub format: Option<Format>,
    /// Only what this machine has, without asking Honcho
    #[arg(long)]
    pub local: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    #[value(alias = "md")]
    Markdown,
    Json,
}

#[derive(Args)]
pub struct Flush {
    /// Also send what is held for an earlier endpoint, workspace or user
    #[arg(long)]
    pub here: bool,
    /// With --here, bring all the memory that this machine has under other settings
    #[arg(long, requires = "here")]
    pub all: bool,
    /// Also try again what Honcho refused
    #[arg(long)]
    pub retry: bool,
    /// The longest to wait for Honcho
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    pub timeout: Duration,
}

#[derive(Args, Clone, Copy)]
pub struct Wait {
    /// The longest to wait for Honcho
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    pub timeout: Duration,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse::<u32>().map(|seconds| Duration::from_secs(seconds.into())).map_err(|_| "give a whole number")
}

/// A word that was not understood may be a key, so no error repeats one.
pub fn without_input(mut error: clap::Error) -> clap::Error {
    let typed = match error.kind() {
        ErrorKind::UnknownArgument => ContextKind::InvalidArg,
        ErrorKind::InvalidSubcommand => ContextKind::InvalidSubcommand,
        _ => ContextKind::InvalidValue,
    };
    if matches!(error.get(typed), Some(ContextValue::String(word)) if !word.is_empty()) {
        error.insert(typed, ContextValue::String("…".into()));
    }
    error.remove(ContextKind::Suggested);
    error
}
