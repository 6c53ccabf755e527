//! Long-term memory for OpenCode, through Honcho.
//!
//! - **Chat**: one OpenCode conversation. A **turn** is a prompt and all that answers it.
//! - **Peer**: someone Honcho knows about. There are two: the user and the agent.
//! - **Session**: Honcho's container for messages. Many chats usually share one.
//! - **Conclusion**: one fact about the user, saved by the agent or derived by Honcho.
//! - **Wall**: an endpoint, workspace and user peer. Memory never crosses one.
//! - **Snapshot**: the memory that a chat starts with. **Recall** is what each prompt adds.

pub mod binding;
mod capture;
mod cli;
mod clock;
mod config;
mod control;
mod engine;
mod honcho;
mod identity;
mod import;
mod log;
mod memory;
mod notices;
mod private_files;
mod recall;
mod redact;
mod scope;
mod sender;
mod shell_env;
mod skill;
mod store;
mod text;
mod tools;
