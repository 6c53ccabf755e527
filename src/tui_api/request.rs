//! What the TUI can ask, as JSON.

use serde::Deserialize;

use super::import::Step;
use super::terminal::Terminal;
use crate::account::setup::Answers;
use crate::account::signin::Way;
use crate::account::switch::Reach;
use crate::fact::Scope;
use crate::import::ImportRequest;
use crate::import::selection::Selection;
use crate::import::sources::agents::Agent;

/// What any request may carry beside its own fields.
#[derive(Deserialize)]
pub struct Asker {
    /// By which it can be cancelled.
    pub id: Option<String>,
    /// The open chat.
    pub chat: Option<String>,
    #[serde(default)]
    pub terminal: Terminal,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Request {
    Cancel {
        target: String,
    },
    /// The footer and the sidebar.
    FooterAndSidebar {
        changed: bool,
    },
    /// What to tell a TUI that has just started.
    Greet,
    /// A terminal that shares the service is about to send a prompt.
    BeforePrompt,
    Status,
    Settings,
    Fields,
    /// What to confirm before the same `Set`, if anything.
    Caution {
        key: String,
        text: String,
    },
    Set {
        key: String,
        text: String,
    },
    /// Whether the choice between directional and unified is still open.
    UpgradePending,
    /// The question whether to download the embedding model, if it is due.
    ModelOffer,
    ModelDownload,
    SetupStart,
    SetupAddress {
        url: String,
    },
    SetupFinish(Answers),
    SetupAccount,
    SetupLeftBehind {
        account: i64,
    },
    SetupBring {
        account: i64,
    },
    LoginWays {
        url: String,
    },
    LoginStart {
        url: String,
        way: Way,
        peer_name: Option<String>,
    },
    LoginFinish {
        pasted: Option<String>,
    },
    LoginEnd,
    CredentialInUse,
    Logout {
        revoke_shared: bool,
    },
    Switch {
        reach: Reach,
        on: bool,
    },
    Given,
    /// Facts and messages, as the user types.
    Find {
        query: String,
    },
    Replaced,
    Details {
        target: String,
    },
    /// With nothing to change, it restores a fact that was replaced.
    Edit {
        target: String,
        content: Option<String>,
        scope: Option<Scope>,
        pin: Option<bool>,
    },
    Remember {
        content: String,
    },
    Forget {
        target: String,
    },
    /// Checks the days that were typed.
    ImportPeriod(Selection),
    /// Where there is history besides OpenCode's.
    ImportSources,
    /// Reads an agent's files, for the runs that name it.
    ImportFind {
        from: Agent,
    },
    /// Brings the user's memory down from Honcho.
    ImportPull,
    ImportStart {
        from: Option<Agent>,
        #[serde(flatten)]
        request: ImportRequest,
    },
    ImportStep(Step),
}
