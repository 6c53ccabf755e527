//! What the token endpoint gives, as the fields of the shared `oauth` block.

use std::fmt;

use secrecy::SecretString;
use serde_json::{Value, json};

use super::SignInError;
use super::provider::Provider;

const DEFAULT_LIFETIME_SECONDS: f64 = 3600.0;

pub struct Tokens {
    pub(super) host: String,
    pub(super) access_token: SecretString,
    pub(super) block: Value,
}

/// Epoch seconds, as the block counts them.
pub(super) fn now() -> f64 {
    jiff::Timestamp::now().as_duration().as_secs_f64()
}

impl Tokens {
    pub(super) async fn request(
        provider: &Provider,
        client_id: &str,
        grant: &[(&str, &str)],
    ) -> Result<Self, SignInError> {
        let answer = provider.post("token", &[grant, &[("client_id", client_id)]].concat()).await?;
        let text = |key: &str| answer[key].as_str().filter(|text| !text.is_empty());
        let access_token = text("access_token").ok_or(SignInError::BadAnswer("it holds no token"))?;
        let expires_at = now() + answer["expires_in"].as_f64().unwrap_or(DEFAULT_LIFETIME_SECONDS);
        let mut block = json!({
            "accessToken": access_token,
            "refreshToken": text("refresh_token"),
            "accessExpiresAt": expires_at.floor(),
            "clientId": client_id,
            "scope": text("scope"),
            "host": provider.host,
        });
        // A refresh that leaves a field out means that the old one stands.
        if let Some(fields) = block.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
        Ok(Self { host: provider.host.clone(), access_token: access_token.into(), block })
    }
}

impl fmt::Debug for Tokens {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tokens").field("host", &self.host).finish_non_exhaustive()
    }
}
