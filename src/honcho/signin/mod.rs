//! Signing in to a hosted Honcho, and the token that each request carries.
//!
//! A login is started, shown to the user, waited for and then [`save`]d. Dropping it cancels it.

mod browser;
mod device;
mod error;
mod provider;
mod refresh;
#[cfg(test)]
mod tests;
mod tokens;

pub use browser::{BrowserLogin, open_browser};
pub use device::DeviceLogin;
pub use error::SignInError;
use provider::CLI_CLIENT_ID;
pub use provider::Provider;
use reqwest::Client;
use secrecy::{ExposeSecret, SecretString};
use serde::Serialize;
pub use tokens::Tokens;

use crate::config::{Change, Config, Credential, Grant, Settings, parse_jsonc};

/// The key, or a live token of the sign-in. Once a sign-in has ended, a saved key takes its place.
pub async fn bearer(
    config: &Config,
    settings: &Settings,
    http: &Client,
) -> Result<Option<SecretString>, SignInError> {
    match &settings.credential {
        Some(Credential::SignIn(grant)) => match refresh::access_token(config, grant, http).await {
            Err(SignInError::Ended) if settings.api_key().is_some() => Ok(settings.api_key().cloned()),
            outcome => outcome.map(Some),
        },
        _ => Ok(settings.api_key().cloned()),
    }
}

/// What to try after Honcho has refused a token of the sign-in, if there is anything.
pub async fn replacement(
    config: &Config,
    settings: &Settings,
    http: &Client,
    refused: Option<SecretString>,
) -> Result<Option<SecretString>, SignInError> {
    let key = settings.api_key();
    let refused = refused.filter(|token| key.is_none_or(|key| key.expose_secret() != token.expose_secret()));
    let (Some(Credential::SignIn(grant)), Some(access_token)) = (&settings.credential, refused) else {
        return Ok(None);
    };
    match refresh::replace_refused(config, Grant { access_token, ..grant.clone() }, http).await {
        Err(SignInError::Ended) if key.is_some() => Ok(key.cloned()),
        outcome => outcome,
    }
}

/// Makes `tokens` the credential in use, and their host the endpoint.
pub async fn save(config: &Config, tokens: Tokens) -> Result<(), SignInError> {
    let _lock = refresh::lock(config).await?;
    blocking(config, move |config| Ok(config.start_grant(&tokens.block, &tokens.host)?)).await
}

#[derive(Debug, Serialize)]
pub struct Logout {
    /// Whether Honcho confirmed that the sign-in's tokens no longer work.
    pub revoked: bool,
    /// What the user should know, in whole sentences.
    pub notes: Vec<String>,
}

/// Stops using any saved credential. A root key stays in the file for other tools, and so does a shared
/// sign-in unless `revoke_shared` is set, for which the user must have been asked.
pub async fn logout(config: &Config, http: &Client, revoke_shared: bool) -> Result<Logout, SignInError> {
    let mut logout = Logout { revoked: false, notes: Vec::new() };
    let settings = config.load()?;
    let grant = match &settings.credential {
        Some(Credential::SignIn(grant)) => Some(grant.clone()),
        // An earlier sign-out left it for the other tools.
        None if revoke_shared => config.grant()?.filter(|grant| grant.host == settings.base_url),
        _ => None,
    };
    if let Some(grant) = grant {
        if grant.shared && !revoke_shared {
            logout.notes.push("Other Honcho tools stay signed in.".into());
        } else {
            match revoke(config, http, &grant.host).await? {
                Ok(()) => logout.revoked = true,
                Err(error) => {
                    logout.notes.push(format!("The sign-in is removed here, but was not revoked: {error}."));
                }
            }
        }
    }
    let after = blocking(config, |config| Ok(config.apply(&[Change::no_credential()])?)).await?;
    if let Some(credential) = &after.credential {
        logout.notes.push(format!("The {} is still in use. Unset that variable too.", credential.origin()));
    } else if !parse_jsonc(config.path())?["apiKey"].is_null() {
        logout.notes.push("The key at the root of the config file stays there for other tools.".into());
    }
    Ok(logout)
}

/// Removes the sign-in from the file whatever Honcho answers. The inner result is that answer.
async fn revoke(config: &Config, http: &Client, host: &str) -> Result<Result<(), SignInError>, SignInError> {
    let provider = Provider::of_grant(http, host).await;
    let _lock = refresh::lock(config).await?;
    let Some(grant) = config.grant()?.filter(|grant| grant.host == host) else {
        return Ok(Err(SignInError::Ended));
    };
    blocking(config, |config| Ok(config.remove_grant()?)).await?;
    Ok(async { revoke_at(&provider?, &grant).await }.await)
}

/// RFC 7009. Revoking the refresh token ends its access tokens too.
async fn revoke_at(provider: &Provider, grant: &Grant) -> Result<(), SignInError> {
    if provider.endpoint("revocation").is_none() {
        return Err(SignInError::BadAnswer("it lists no way to revoke"));
    }
    let (token, hint) = match &grant.refresh_token {
        Some(token) => (token, "refresh_token"),
        None => (&grant.access_token, "access_token"),
    };
    let client_id = grant.client_id.as_deref().unwrap_or(CLI_CLIENT_ID);
    let form = [("token", token.expose_secret()), ("token_type_hint", hint), ("client_id", client_id)];
    provider.post("revocation", &form).await.map(drop)
}

/// For work that may wait on another process's lock.
async fn blocking<T: Send + 'static>(
    config: &Config,
    work: impl FnOnce(&Config) -> Result<T, SignInError> + Send + 'static,
) -> Result<T, SignInError> {
    let config = config.clone();
    tokio::task::spawn_blocking(move || work(&config)).await.map_err(SignInError::local)?
}
