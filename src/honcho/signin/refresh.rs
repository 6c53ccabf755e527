//! Keeps a sign-in alive. A refresh token works once, and a second use signs out every tool that shares it.

use std::time::{Duration, Instant};

use reqwest::Client;
use secrecy::{ExposeSecret, SecretString};
use tokio::sync::Mutex;

use super::provider::{CLI_CLIENT_ID, Provider};
use super::tokens::{Tokens, now};
use super::{SignInError, blocking};
use crate::config::{Config, Grant, Lock};

/// Ahead of the honcho CLI's 60 s, because it refreshes under no lock.
const EARLY_SECONDS: f64 = 120.0;

/// How long a token that replaced a refused one is not itself replaced for being refused.
const TRIAL: Duration = Duration::from_mins(1);

/// Refresh tokens that this process must not send again. Its lock lets one refresh run at a time.
static SPENT: Mutex<Vec<SecretString>> = Mutex::const_new(Vec::new());

fn is_live(grant: &Grant) -> bool {
    grant.expires_at.is_none_or(|time| time > now())
}

fn is_due(grant: &Grant) -> bool {
    grant.expires_at.is_none_or(|time| time - EARLY_SECONDS < now())
}

pub(super) async fn access_token(
    config: &Config,
    grant: &Grant,
    http: &Client,
) -> Result<SecretString, SignInError> {
    if !is_due(grant) {
        return Ok(grant.access_token.clone());
    }
    let mut spent = SPENT.lock().await;
    let (config, known, http) = (config.clone(), grant.clone(), http.clone());
    // A task of its own: a caller that gives up must not drop the answer to a spent token.
    let task = tokio::spawn(async move { refresh(&config, &known, &http, &mut spent).await });
    match task.await.map_err(SignInError::local)? {
        Err(_) if is_live(grant) => Ok(grant.access_token.clone()),
        outcome => outcome,
    }
}

/// Another token than the one that Honcho has refused, whatever the file says of its life. `None` if
/// it has only just been renewed, since then its age is not what Honcho minds.
pub(super) async fn replace_refused(
    config: &Config,
    refused: Grant,
    http: &Client,
) -> Result<Option<SecretString>, SignInError> {
    static NEWEST: Mutex<Option<(SecretString, Instant)>> = Mutex::const_new(None);
    let mut newest = NEWEST.lock().await;
    if newest.as_ref().is_some_and(|(token, since)| {
        token.expose_secret() == refused.access_token.expose_secret() && since.elapsed() < TRIAL
    }) {
        return Ok(None);
    }
    let token = access_token(config, &Grant { expires_at: Some(0.0), ..refused }, http).await?;
    *newest = Some((token.clone(), Instant::now()));
    Ok(Some(token))
}

enum Next {
    Use(SecretString),
    Spend { refresh_token: SecretString, client_id: String },
}

/// Decided from the file as it is now, since another process may have refreshed or signed out.
fn next(config: &Config, known: &Grant, spent: &[SecretString]) -> Result<Next, SignInError> {
    let grant = config.grant()?.filter(|grant| grant.host == known.host).ok_or(SignInError::Ended)?;
    let is_new = grant.access_token.expose_secret() != known.access_token.expose_secret();
    let is_usable = if is_new { is_live(&grant) } else { !is_due(&grant) && is_live(known) };
    if is_usable {
        return Ok(Next::Use(grant.access_token));
    }
    let is_unspent =
        |token: &SecretString| spent.iter().all(|old| old.expose_secret() != token.expose_secret());
    Ok(Next::Spend {
        refresh_token: grant.refresh_token.filter(is_unspent).ok_or(SignInError::Ended)?,
        client_id: grant.client_id.unwrap_or_else(|| CLI_CLIENT_ID.into()),
    })
}

async fn refresh(
    config: &Config,
    known: &Grant,
    http: &Client,
    spent: &mut Vec<SecretString>,
) -> Result<SecretString, SignInError> {
    if let Next::Use(token) = next(config, known, spent)? {
        return Ok(token);
    }
    config.check_writable()?;
    let provider = Provider::of_grant(http, &known.host).await?;
    let _lock = lock(config).await?;
    let (refresh_token, client_id) = match next(config, known, spent)? {
        Next::Use(token) => return Ok(token),
        Next::Spend { refresh_token, client_id } => (refresh_token, client_id),
    };
    let form = [("grant_type", "refresh_token"), ("refresh_token", refresh_token.expose_secret())];
    let Tokens { access_token, block, .. } = match Tokens::request(&provider, &client_id, &form).await {
        Err(SignInError::Refused(code))
            if ["invalid_grant", "invalid_client", "unauthorized_client"].contains(&&*code) =>
        {
            spent.push(refresh_token);
            return Err(SignInError::Ended);
        }
        outcome => outcome?,
    };
    if let Err(error) = blocking(config, move |config| Ok(config.renew_grant(&block)?)).await {
        spent.push(refresh_token);
        return Err(error);
    }
    Ok(access_token)
}

/// Held while the `oauth` block is read, used and written.
pub(super) async fn lock(config: &Config) -> Result<Lock, SignInError> {
    blocking(config, |config| Lock::refresh(config.path()).map_err(SignInError::local)).await
}
