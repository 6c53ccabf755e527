//! Why signing in, or staying signed in, failed. No message holds a token.

use crate::config::ConfigError;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum SignInError {
    #[error("this Honcho has no sign-in; use an API key")]
    KeysOnly,
    #[error("this Honcho does not offer {0}; sign in another way")]
    NotOffered(&'static str),
    /// No answer, or one that says to come back later.
    #[error("Honcho's sign-in service cannot be reached: {0}")]
    Unavailable(String),
    #[error("Honcho's sign-in service gave an answer that cannot be used: {0}")]
    BadAnswer(&'static str),
    /// Holds the OAuth error code.
    #[error("Honcho refused the sign-in ({0}); try again")]
    Refused(String),
    #[error("the sign-in was not approved")]
    Denied,
    #[error("the sign-in was not approved in time; start again")]
    TimedOut,
    #[error("that is not the address that this sign-in ended on; paste all of it, from http://127.0.0.1")]
    WrongAddress,
    #[error("the sign-in has ended; run /honcho:login to sign in again")]
    Ended,
    /// Trouble on this machine, such as a lock or a port.
    #[error("the sign-in cannot go on: {0}")]
    Local(String),
    #[error(transparent)]
    Config(#[from] ConfigError),
}

impl SignInError {
    pub(super) fn local(cause: impl std::fmt::Display) -> Self {
        Self::Local(cause.to_string())
    }
}
