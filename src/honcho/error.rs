//! Why a request failed. No variant holds any of a response's body, which can echo the request.

use std::time::Duration;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum HonchoError {
    /// No connection was made, so nothing was sent.
    #[error("cannot reach {endpoint} ({cause}); {fix}")]
    Unreachable { endpoint: String, cause: String, fix: &'static str },
    #[error("the request to Honcho timed out")]
    Timeout,
    #[error("the connection to Honcho dropped")]
    Interrupted,
    #[error("Honcho refused the credential; run /honcho:setup or /honcho:login")]
    Unauthorized,
    #[error("the credential is for another workspace, or for only a part of this one; run /honcho:setup")]
    OutOfScope,
    #[error("the key is limited to one peer or session; get one for the whole workspace")]
    NarrowKey,
    #[error("{0}")]
    SignIn(String),
    #[error("Honcho is limiting requests")]
    RateLimited { retry_after: Option<Duration> },
    /// Honcho's own 500. It stored nothing, and does not say whether the cause will pass.
    #[error("Honcho reported an internal error")]
    Failed,
    /// Something in front of Honcho failed, perhaps after passing the request on.
    #[error("Honcho is unavailable (HTTP {status})")]
    Unavailable { status: u16, retry_after: Option<Duration> },
    #[error("{endpoint} does not answer as Honcho does (HTTP {status}); check baseUrl and any proxy")]
    NotHoncho { endpoint: String, status: u16 },
    #[error("{endpoint} redirects elsewhere, which is never followed; set baseUrl to the final address")]
    Redirected { endpoint: String },
    /// A peer, session or conclusion that the request names does not exist.
    #[error("Honcho does not have that session, peer or conclusion")]
    Missing,
    /// The request itself is at fault, so repeating it cannot help.
    #[error("Honcho refused the request (HTTP {status})")]
    Refused { status: u16 },
    #[error("Honcho's answer was too large to read")]
    TooLarge,
}

impl HonchoError {
    /// Whether a write that ended this way may still have been stored.
    pub fn may_have_landed(&self) -> bool {
        matches!(
            self,
            Self::Timeout
                | Self::Interrupted
                | Self::Unavailable { .. }
                | Self::NotHoncho { .. }
                | Self::TooLarge
        )
    }

    /// Whether other requests can be expected to work.
    pub fn is_about_request(&self) -> bool {
        matches!(self, Self::Missing | Self::Refused { .. })
    }

    pub fn is_about_credential(&self) -> bool {
        matches!(self, Self::Unauthorized | Self::OutOfScope | Self::NarrowKey | Self::SignIn(_))
    }

    pub fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::RateLimited { retry_after } | Self::Unavailable { retry_after, .. } => *retry_after,
            _ => None,
        }
    }
}

/// Honcho answers 404 for things that merely have no memory yet.
pub fn or_empty<T: Default>(result: Result<T, HonchoError>) -> Result<T, HonchoError> {
    match result {
        Err(HonchoError::Missing) => Ok(T::default()),
        other => other,
    }
}
