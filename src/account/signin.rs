//! Signing in, which takes several requests, and signing out.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use super::settings;
use super::{Level, Outcome, setup};
use crate::config::{Change, Credential};
use crate::context::ContextLoader;
use crate::honcho::http_client;
use crate::honcho::signin::{self, BrowserLogin, DeviceLogin, Provider, SignInError, Tokens};
use crate::memory::{MemoryError, Result};
use crate::text::printable;
use crate::text::sentence;

/// A key can be asked for without an answer, and its check says what is wrong with the address.
const DISCOVERY_WAIT: Duration = Duration::from_secs(5);

#[derive(Serialize, Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "camelCase")]
pub enum Way {
    Browser,
    /// The browser is on another machine, and its last address is pasted back.
    RemoteBrowser,
    Device,
}

enum Login {
    Browser(BrowserLogin),
    Device(DeviceLogin),
}

struct Pending {
    login: Login,
    name: Option<Change>,
}

#[derive(Serialize)]
pub struct Instructions {
    url: String,
    code: Option<String>,
    note: Option<&'static str>,
}

/// The sign-in under way. A new one replaces it.
#[derive(Default)]
pub struct SignIn(Mutex<Option<Arc<Pending>>>);

fn refused(error: impl std::fmt::Display) -> MemoryError {
    MemoryError::Invalid(error.to_string())
}

async fn discover(url: &str) -> Result<Provider> {
    Provider::discover(&http_client(url).await?, url).await.map_err(refused)
}

/// The ways, other than a key, that would work at `url`.
pub async fn ways(loader: &ContextLoader, url: &str) -> Result<Vec<Way>> {
    let address = setup::address(loader, url)?;
    if address.key_is_fixed {
        return Ok(Vec::new());
    }
    let Ok(Ok(provider)) = timeout(DISCOVERY_WAIT, discover(&address.url)).await else {
        return Ok(Vec::new());
    };
    let offered =
        |way: &Way| if *way == Way::Device { provider.offers_device() } else { provider.offers_browser() };
    Ok([Way::Browser, Way::RemoteBrowser, Way::Device].into_iter().filter(offered).collect())
}

impl SignIn {
    /// `peer_name` is saved with the sign-in.
    pub async fn start(
        &self,
        loader: &ContextLoader,
        url: &str,
        way: Way,
        peer_name: Option<&str>,
    ) -> Result<Instructions> {
        let config = &loader.services.config;
        let name = setup::naming(peer_name)?;
        config.check_writable()?;
        let provider = discover(&setup::address(loader, url)?.url).await?;
        let (instructions, login) = if way == Way::Device {
            let login = DeviceLogin::start(&provider).await.map_err(refused)?;
            let code = Some(printable(login.user_code()));
            (
                Instructions { url: login.url().into(), code, note: Some(DeviceLogin::NOTE) },
                Login::Device(login),
            )
        } else {
            let login = BrowserLogin::start(config, &provider).await.map_err(refused)?;
            if way == Way::Browser {
                signin::open_browser(config, login.url());
            }
            (Instructions { url: login.url().into(), code: None, note: None }, Login::Browser(login))
        };
        *self.0.lock() = Some(Arc::new(Pending { login, name }));
        Ok(instructions)
    }

    /// Waits for the approval, or takes it from a pasted address. `None` if that was the wrong one.
    pub async fn finish(&self, loader: &ContextLoader, pasted: Option<&str>) -> Result<Option<Outcome>> {
        let pending = self.0.lock().clone().ok_or_else(|| refused("no sign-in is under way; start again"))?;
        let tokens = match (&pending.login, pasted) {
            (Login::Browser(login), Some(address)) => login.paste(address).await,
            (Login::Browser(login), None) => login.wait().await,
            (Login::Device(login), _) => login.wait().await,
        };
        if tokens.as_ref().is_err_and(|error| *error == SignInError::WrongAddress) {
            return Ok(None);
        }
        save(loader, tokens.map_err(refused)?, pending.name.as_slice()).await.map(Some)
    }

    /// Closes the loopback port.
    pub fn end(&self) {
        self.0.lock().take();
    }
}

pub async fn save(loader: &ContextLoader, tokens: Tokens, name: &[Change]) -> Result<Outcome> {
    // The name goes first, since the first identity to connect adopts local-only memory.
    if !name.is_empty() {
        settings::save(loader, name).await?;
    }
    let before = loader.load().ok();
    signin::save(&loader.services.config, tokens).await.map_err(refused)?;
    let context = loader.load()?;
    settings::carry_over(before.as_deref(), &context).await;
    Ok(match settings::check(loader, &[]).await {
        Ok(()) | Err(MemoryError::Off(_)) => {
            Outcome::done(&format!("Signed in to {}.", context.settings.base_url))
        }
        Err(error) => Outcome::new(
            Level::Warning,
            &format!("Signed in, but the first request failed. {}", sentence(&error)),
        ),
    })
}

/// What signing out would let go of.
#[derive(Serialize)]
pub struct InUse {
    origin: String,
    shared: bool,
}

pub fn in_use(loader: &ContextLoader) -> Result<Option<InUse>> {
    let describe =
        |used: &Credential| InUse { origin: printable(&used.origin()), shared: used.is_shared_sign_in() };
    Ok(loader.services.config.load()?.credential.as_ref().map(describe))
}

pub async fn log_out(loader: &ContextLoader, revoke_shared: bool) -> Result<Outcome> {
    let config = &loader.services.config;
    let http = http_client(&config.load()?.base_url).await?;
    let logout = signin::logout(config, &http, revoke_shared).await.map_err(refused)?;
    let notes = logout.notes.join(" ");
    Ok(match (&config.load()?.credential, logout.revoked) {
        (Some(_), _) => Outcome::new(Level::Warning, &notes),
        (None, true) => Outcome::done(&format!("Signed out, and the sign-in is revoked. {notes}")),
        (None, false) => Outcome::done(&format!("Signed out. {notes}")),
    })
}
