//! Long-term memory for OpenCode, through Honcho.
//!
//! - **Chat**: one OpenCode conversation. A **turn** is a prompt and all that answers it.
//! - **Peer**: someone Honcho knows about. There are two: the user and the agent.
//! - **Session**: Honcho's container for messages. Many chats usually share one.
//! - **Conclusion**: one fact about the user, saved by the agent or derived by Honcho.
//! - **Wall**: an endpoint, workspace and user peer. Memory never crosses one.
//! - **Snapshot**: the memory that a chat starts with. **Recall** is what each prompt adds.

pub mod binding;
pub mod capture;
pub mod cli;
pub mod clock;
pub mod config;
pub mod control;
pub mod engine;
pub mod honcho;
pub mod identity;
pub mod import;
pub mod log;
pub mod memory;
pub mod notices;
pub mod private_files;
pub mod recall;
pub mod redact;
pub mod scope;
pub mod sender;
pub mod shell_env;
pub mod skill;
pub mod store;
pub mod text;
pub mod tools;
