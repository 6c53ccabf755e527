//! Long-term memory for OpenCode, through Honcho.
//!
//! - **Chat**: one OpenCode conversation. A **turn** is a prompt and all that answers it.
//! - **Peer**: someone Honcho knows about. There are two: the user and the agent.
//! - **Session**: Honcho's container for messages. Many chats usually share one.
//! - **Conclusion**: one fact about the user, saved by the agent or derived by Honcho.
//! - **Wall**: an endpoint, workspace and user peer. Memory never crosses one.
//! - **Snapshot**: the memory that a chat starts with. **Recall** is what each prompt adds.

mod binding;
pub mod capture;
pub mod config;
pub mod honcho;
pub mod identity;
pub mod private_files;
pub mod redact;
pub mod skill;
