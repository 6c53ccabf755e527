//! One HTTP exchange with Honcho: credentials, limits and the meaning of each failure.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use reqwest::header::{HeaderMap, HeaderValue, RETRY_AFTER};
use reqwest::{Method, Response};
use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::connection::{Pool, unreachable};
use super::{HonchoError, signin};
use crate::config::{Config, Credential, Settings};

/// A full page of the longest messages fits.
const MAX_RESPONSE_BYTES: usize = 16_000_000;
pub const MAX_RETRY_AFTER: Duration = Duration::from_hours(1);
/// What Honcho says to a valid key that does not cover the request.
const OUT_OF_SCOPE: [&str; 2] = ["Unauthorized access to resource", "JWT not permissioned for this resource"];

/// How the plugin introduces itself.
pub struct Caller {
    host: String,
    model: Mutex<Option<String>>,
}

impl Caller {
    pub fn new(host_version: Option<&str>) -> Self {
        let host = format!("opencode/{} ({})", host_version.unwrap_or("unknown"), std::env::consts::OS);
        Self { host, model: Mutex::default() }
    }

    pub fn use_model(&self, model: String) {
        *self.model.lock() = Some(model);
    }

    pub fn headers(&self) -> Vec<(&'static str, String)> {
        let plugin = concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION"));
        let mut headers = vec![("X-Honcho-Host", self.host.clone()), ("X-Honcho-Plugin", plugin.to_owned())];
        headers.extend(self.model.lock().clone().map(|model| ("X-Honcho-Agent-Model", model)));
        headers
    }
}

/// Whether a request may be sent again when nobody knows if it arrived.
#[derive(Clone, Copy, PartialEq)]
pub enum Repeat {
    Harmless,
    /// It would store something twice, or pay Honcho's model twice.
    Never,
}

#[derive(Clone)]
pub struct Transport {
    pub config: Arc<Config>,
    pub settings: Arc<Settings>,
    pub caller: Arc<Caller>,
    pub timeout: Duration,
}

impl Transport {
    /// `path` follows `/v3/workspaces`, and is made of ids, which need no escaping.
    pub async fn call<T: DeserializeOwned>(
        &self,
        repeat: Repeat,
        method: Method,
        path: &str,
        body: Option<Value>,
    ) -> Result<T, HonchoError> {
        let (status, body) = self.exchange_in_time(repeat, method, path, body).await?;
        serde_json::from_slice(if status == 204 { b"null" } else { &body })
            .map_err(|_| HonchoError::NotHoncho { endpoint: self.settings.base_url.clone(), status })
    }

    /// Boxed, since it is large and every route holds one.
    fn exchange_in_time<'a>(
        &'a self,
        repeat: Repeat,
        method: Method,
        path: &'a str,
        body: Option<Value>,
    ) -> BoxFuture<'a, Result<(u16, Vec<u8>), HonchoError>> {
        let exchange = tokio::time::timeout(self.timeout, self.exchange(repeat, method, path, body));
        exchange.map(|answer| answer.unwrap_or(Err(HonchoError::Timeout))).boxed()
    }

    /// The status and the body of a success.
    async fn exchange(
        &self,
        repeat: Repeat,
        method: Method,
        path: &str,
        body: Option<Value>,
    ) -> Result<(u16, Vec<u8>), HonchoError> {
        let (config, settings, endpoint) = (&self.config, &self.settings, &self.settings.base_url);
        let mut pool = if repeat == Repeat::Harmless { Pool::Lasting } else { Pool::Brief };
        let not_signed_in = |error: signin::SignInError| HonchoError::SignIn(error.to_string());
        // Only a sign-in makes requests of its own, and other credentials need not wait for a second client.
        let is_sign_in = matches!(settings.credential, Some(Credential::SignIn(_)));
        let http = if is_sign_in { Pool::Brief } else { pool }.client(endpoint).await?;
        let mut token = signin::bearer(config, settings, &http).await.map_err(not_signed_in)?;
        let mut may_renew = is_sign_in;
        let response = loop {
            match self.send(pool, method.clone(), path, body.as_ref(), token.as_ref()).await {
                // Most likely it crossed Honcho's close of an idle connection.
                Err(HonchoError::Interrupted) if pool == Pool::Lasting => pool = Pool::Brief,
                Ok(response) if response.status() == 401 && std::mem::take(&mut may_renew) => {
                    match signin::replacement(config, settings, &http, token).await.map_err(not_signed_in)? {
                        None => break response,
                        renewed => token = renewed,
                    }
                }
                outcome => break outcome?,
            }
        };
        let (status, retry_after) = (response.status().as_u16(), retry_after(response.headers()));
        let body = read_body(response).await?;
        if !(200..300).contains(&status) {
            return Err(failure(endpoint, status, retry_after, &body));
        }
        Ok((status, body))
    }

    async fn send(
        &self,
        pool: Pool,
        method: Method,
        path: &str,
        body: Option<&Value>,
        token: Option<&SecretString>,
    ) -> Result<Response, HonchoError> {
        let endpoint = &self.settings.base_url;
        let mut request =
            pool.client(endpoint).await?.request(method, format!("{endpoint}/v3/workspaces{path}"));
        for (name, value) in self.caller.headers() {
            if let Ok(value) = HeaderValue::try_from(value) {
                request = request.header(name, value);
            }
        }
        if let Some(token) = token {
            request = request.bearer_auth(token.expose_secret());
        }
        if let Some(body) = body {
            request = request.json(body);
        }
        request.send().await.map_err(|error| match error {
            _ if error.is_connect() => unreachable(endpoint, &error),
            // Only the credential can make a header that cannot be sent.
            _ if error.is_builder() => HonchoError::Unauthorized,
            _ => HonchoError::Interrupted,
        })
    }
}

async fn read_body(mut response: Response) -> Result<Vec<u8>, HonchoError> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|_| HonchoError::Interrupted)? {
        if body.len() + chunk.len() > MAX_RESPONSE_BYTES {
            return Err(HonchoError::TooLarge);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?;
    let wait = match value.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok()?,
        Err(_) => httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).ok()?,
    };
    Some(wait.min(MAX_RETRY_AFTER))
}

/// Honcho's own errors all have a `detail`, which tells them from a proxy's.
fn failure(endpoint: &str, status: u16, retry_after: Option<Duration>, body: &[u8]) -> HonchoError {
    let body: Value = serde_json::from_slice(body).unwrap_or_default();
    let endpoint = endpoint.to_owned();
    match (status, body.get("detail")) {
        (300..400, _) => HonchoError::Redirected { endpoint },
        (401, Some(detail)) if OUT_OF_SCOPE.iter().any(|text| detail == text) => HonchoError::OutOfScope,
        (401, _) | (403, Some(_)) => HonchoError::Unauthorized,
        (429, _) => HonchoError::RateLimited { retry_after },
        (404, Some(detail)) if detail != "Not Found" => HonchoError::Missing,
        (400 | 422, Some(_)) | (413, _) => HonchoError::Refused { status },
        (500, Some(_)) => HonchoError::Failed,
        (402 | 408 | 500.., _) => HonchoError::Unavailable { status, retry_after },
        _ => HonchoError::NotHoncho { endpoint, status },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_honcho_itself_can_refuse_a_message_or_vouch_that_nothing_landed() {
        let honcho = br#"{"detail":"no"}"#.as_slice();
        for (status, body, about_request, may_have_landed) in [
            (422, honcho, true, false),
            (400, b"<html>", false, true),
            (413, b"<html>", true, false),
            (404, honcho, true, false),
            (404, br#"{"detail":"Not Found"}"#, false, true),
            (401, honcho, false, false),
            (500, honcho, false, false),
            (500, b"<html>", false, true),
            (504, honcho, false, true),
        ] {
            let error = failure("http://127.0.0.1", status, None, body);
            assert_eq!((error.is_about_request(), error.may_have_landed()), (about_request, may_have_landed));
        }
    }

    #[test]
    fn retry_after_is_seconds_or_a_date_and_bounded() {
        let read = |value: &str| retry_after(&HeaderMap::from_iter([(RETRY_AFTER, value.parse().unwrap())]));
        assert_eq!(read("7"), Some(Duration::from_secs(7)));
        assert_eq!(read("Fri, 01 Jan 2100 00:00:00 GMT"), Some(MAX_RETRY_AFTER));
        assert_eq!((read("-1"), read("soon")), (None, None));
    }
}
