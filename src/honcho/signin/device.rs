//! Signing in with a short code, approved on any device (RFC 8628).

use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};
use tokio::time::{Instant, sleep};
use url::Url;

use super::provider::{CLI_CLIENT_ID, DEVICE_GRANT, Provider, SCOPE};
use super::{SignInError, Tokens};

/// The wait between polls unless the server names one, and what `slow_down` adds.
const STEP: Duration = Duration::from_secs(5);
const LONGEST: Duration = Duration::from_mins(30);

pub struct DeviceLogin {
    provider: Provider,
    device_code: SecretString,
    user_code: String,
    url: Url,
    interval: Duration,
    deadline: Instant,
}

impl DeviceLogin {
    /// To show beside the code.
    pub const NOTE: &str = "The approval page will name the Honcho CLI, whose sign-in this plugin shares.";

    pub async fn start(provider: &Provider) -> Result<Self, SignInError> {
        if !provider.offers_device() {
            return Err(SignInError::NotOffered("sign-in with a device code"));
        }
        let form = [("client_id", CLI_CLIENT_ID), ("scope", SCOPE), ("source", env!("CARGO_PKG_NAME"))];
        let answer = provider.post("device_authorization", &form).await?;
        // These reach the terminal and the browser.
        let text = |key: &str| {
            answer[key].as_str().filter(|text| !text.is_empty() && !text.contains(char::is_control))
        };
        let page =
            |key: &str| Url::parse(text(key)?).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let time = |key: &str| Some(Duration::try_from_secs_f64(answer[key].as_f64()?).ok()?.min(LONGEST));
        let missing = || SignInError::BadAnswer("it holds no code or no page to enter it on");
        Ok(Self {
            provider: provider.clone(),
            device_code: text("device_code").ok_or_else(missing)?.into(),
            user_code: text("user_code").ok_or_else(missing)?.into(),
            url: page("verification_uri_complete")
                .or_else(|| page("verification_uri"))
                .ok_or_else(missing)?,
            interval: time("interval").filter(|interval| !interval.is_zero()).unwrap_or(STEP),
            deadline: Instant::now() + time("expires_in").unwrap_or(LONGEST),
        })
    }

    pub fn user_code(&self) -> &str {
        &self.user_code
    }

    pub fn url(&self) -> &str {
        self.url.as_str()
    }

    /// Polls until the user has answered or the code has expired.
    pub async fn wait(&self) -> Result<Tokens, SignInError> {
        let form = [("grant_type", DEVICE_GRANT), ("device_code", self.device_code.expose_secret())];
        let mut interval = self.interval;
        while Instant::now() < self.deadline {
            sleep(interval).await;
            match Tokens::request(&self.provider, CLI_CLIENT_ID, &form).await {
                Err(SignInError::Refused(code)) if code == "slow_down" => interval += STEP,
                Err(SignInError::Refused(code)) if code == "authorization_pending" => {}
                Err(SignInError::Unavailable(_)) => {}
                outcome => return outcome,
            }
        }
        Err(SignInError::TimedOut)
    }
}
