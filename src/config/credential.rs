//! What Honcho is shown as proof: an API key, or the tokens of a sign-in.

use secrecy::SecretString;
use serde_json::Value;

use super::endpoint::{self, CLOUD_URL};
use super::source::Source;

#[derive(Debug, Clone)]
pub enum Credential {
    /// The key itself is [`super::Settings::api_key`].
    Key {
        source: Source,
    },
    SignIn(Grant),
}

impl Credential {
    /// Where it came from, for a person.
    pub fn origin(&self) -> String {
        match self {
            Self::Key { source, .. } => format!("API key from {source}"),
            Self::SignIn(Grant { shared: true, .. }) => "sign-in shared with other Honcho tools".into(),
            Self::SignIn(_) => "sign-in".into(),
        }
    }

    /// Whether revoking it would sign other tools out too.
    pub fn is_shared_sign_in(&self) -> bool {
        matches!(self, Self::SignIn(Grant { shared: true, .. }))
    }
}

/// An `oauth` block, in the honcho CLI's format.
#[derive(Debug, Clone)]
pub struct Grant {
    pub access_token: SecretString,
    pub refresh_token: Option<SecretString>,
    /// Epoch seconds.
    pub expires_at: Option<f64>,
    pub client_id: Option<String>,
    /// The only endpoint that may see these tokens.
    pub host: String,
    pub shared: bool,
}

impl Grant {
    pub(super) fn read(block: &Value, shared: bool) -> Option<Self> {
        let text = |key: &str| block[key].as_str().map(str::trim).filter(|text| !text.is_empty());
        Some(Self {
            access_token: text("accessToken")?.into(),
            refresh_token: text("refreshToken").map(Into::into),
            expires_at: block["accessExpiresAt"].as_f64(),
            client_id: text("clientId").map(Into::into),
            host: endpoint::normalise(text("host").unwrap_or(CLOUD_URL)).ok()?,
            shared,
        })
    }
}
