//! Long-term memory for OpenCode, through Honcho.
//!
//! - **Chat**: one OpenCode conversation. A **turn** is a prompt and all that answers it.
//! - **Message**: one prompt, reply or tool note, redacted, with its delivery state.
//! - **Exchange**: a prompt, its reply, and the user's reaction in the next prompt.
//! - **Passage**: the part of a message that is indexed as one.
//! - **Fact**: one sentence that was saved by the agent or the user, or derived by Honcho. Users'
//!   docs, the tools and Honcho call it a **conclusion**.
//! - **Peer**: someone Honcho knows about. There are two: the user and the agent.
//! - **Session**: Honcho's container for messages. Many chats usually share one.
//! - **Destination**: an endpoint, workspace and user peer. Memory never leaves one unasked.
//! - **Project**: a repository with its worktrees and clones, or else a folder.
//! - **Snapshot**: the memory that a chat starts with. **Recall** is what each prompt adds.
//! - **Ledger**: the record of what each chat was given, from which its requests are replayed.

mod account;
pub mod binding;
mod capture;
mod cli;
mod clock;
mod config;
mod context;
mod embed;
mod engine;
mod fact;
mod forget;
mod honcho;
mod identity;
mod import;
mod index;
mod inject;
mod log;
mod mcp;
mod memory;
mod notices;
mod private_files;
mod redact;
mod retrieve;
mod sender;
mod store;
mod text;
mod threads;
mod timings;
mod tools;
mod tui_api;
mod view;
