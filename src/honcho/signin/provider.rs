//! A Honcho's OAuth endpoints (RFC 8414), and the requests that go to them.

use std::time::Duration;

use reqwest::{Client, RequestBuilder};
use serde_json::Value;
use url::Url;

use super::SignInError;

pub(super) const SCOPE: &str = "write";
pub(super) const DEVICE_GRANT: &str = "urn:ietf:params:oauth:grant-type:device_code";
/// The honcho CLI's public id. Clients that register themselves are not given the device grant.
pub(super) const CLI_CLIENT_ID: &str = "honcho-cli";

/// Shorter than the age at which a refresh lock is broken.
const TIMEOUT: Duration = Duration::from_secs(20);
const MAX_ANSWER_BYTES: usize = 256 << 10;

#[derive(Clone)]
pub struct Provider {
    pub(super) http: Client,
    pub(super) host: String,
    metadata: Value,
}

impl Provider {
    /// `http` must follow no redirect, since tokens travel in the bodies that it sends.
    pub async fn discover(http: &Client, base_url: &str) -> Result<Self, SignInError> {
        match send(http.get(format!("{base_url}/.well-known/oauth-authorization-server"))).await? {
            (200, metadata) if metadata.is_object() => {
                Ok(Self { http: http.clone(), host: base_url.into(), metadata })
            }
            (401 | 403 | 404, _) => Err(SignInError::KeysOnly),
            _ => Err(SignInError::BadAnswer("it does not describe itself; check the URL")),
        }
    }

    /// For a sign-in that exists already. The honcho CLI needs no discovery to refresh one, so nor do we.
    pub(super) async fn of_grant(http: &Client, host: &str) -> Result<Self, SignInError> {
        match Self::discover(http, host).await {
            Err(SignInError::KeysOnly) => {
                Ok(Self { http: http.clone(), host: host.into(), metadata: Value::Null })
            }
            discovered => discovered,
        }
    }

    pub fn offers_browser(&self) -> bool {
        self.endpoint("authorization").is_some() && self.endpoint("registration").is_some()
    }

    pub fn offers_device(&self) -> bool {
        match self.metadata["grant_types_supported"].as_array() {
            Some(grants) => grants.iter().any(|grant| grant == DEVICE_GRANT),
            None => self.endpoint("device_authorization").is_some(),
        }
    }

    /// A listed endpoint counts if it is encrypted, or is the server that the user chose.
    pub(super) fn endpoint(&self, name: &str) -> Option<Url> {
        let url = Url::parse(self.metadata[format!("{name}_endpoint")].as_str()?).ok()?;
        (url.scheme() == "https" || url.origin() == Url::parse(&self.host).ok()?.origin()).then_some(url)
    }

    /// Posts a form to a listed endpoint, or else to the path that the honcho CLI uses.
    pub(super) async fn post(&self, name: &str, form: &[(&str, &str)]) -> Result<Value, SignInError> {
        let url = self.endpoint(name).map_or_else(|| format!("{}/oauth/{name}", self.host), String::from);
        answer(self.http.post(url).form(form)).await
    }
}

/// The body of a success. An OAuth error is [`SignInError::Refused`].
pub(super) async fn answer(request: RequestBuilder) -> Result<Value, SignInError> {
    let (status, body) = send(request).await?;
    match body["error"].as_str() {
        Some(code) => Err(refusal(code)),
        None if (200..300).contains(&status) => Ok(body),
        None => Err(SignInError::Refused(format!("status {status}"))),
    }
}

/// Only a code is passed on. The description beside it could repeat a token.
pub(super) fn refusal(code: &str) -> SignInError {
    match code {
        "access_denied" => SignInError::Denied,
        "expired_token" => SignInError::TimedOut,
        _ if code.len() <= 40 && code.chars().all(|c| c.is_ascii_lowercase() || c == '_') => {
            SignInError::Refused(code.into())
        }
        _ => SignInError::Refused("no reason given".into()),
    }
}

async fn send(request: RequestBuilder) -> Result<(u16, Value), SignInError> {
    let unavailable = |error: reqwest::Error| {
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
        SignInError::Unavailable(causes.last().map(ToString::to_string).unwrap_or_default())
    };
    let mut response =
        request.header("accept", "application/json").timeout(TIMEOUT).send().await.map_err(unavailable)?;
    let (status, mut body) = (response.status().as_u16(), Vec::new());
    while let Some(chunk) = response.chunk().await.map_err(unavailable)? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_ANSWER_BYTES {
            return Err(SignInError::BadAnswer("it is too large"));
        }
    }
    let body: Value = serde_json::from_slice(&body).unwrap_or_default();
    if status >= 500 || (status == 429 && body["error"] != "slow_down") {
        return Err(SignInError::Unavailable(format!("status {status}")));
    }
    Ok((status, body))
}
