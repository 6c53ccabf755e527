//! `login` and `logout`.

use serde_json::json;
use tokio::sync::mpsc;

use super::arguments::Login;
use super::{Exit, Failure, Invocation, Result, input, output};
use crate::account::settings;
use crate::account::setup::{self, Address};
use crate::account::{Level, Outcome, signin};
use crate::config::{Change, Config, Credential};
use crate::honcho::signin::{BrowserLogin, DeviceLogin, Provider, SignInError, Tokens, open_browser};
use crate::honcho::{HonchoError, http_client};
use crate::memory::MemoryError;
use crate::text::sentence;

pub async fn login(invocation: &Invocation, arguments: &Login) -> Result {
    let loader = &*invocation.engine.loader;
    let config = &loader.services.config;
    // Signing in is a way out of a saved key that cannot be used.
    let in_use = config.preview(&[Change::no_credential()])?.base_url.clone();
    let Address { url, key_is_fixed, .. } =
        setup::address(loader, arguments.url.as_ref().unwrap_or(&in_use))?;
    if key_is_fixed {
        return Err(Failure::new(
            Exit::Settings,
            "HONCHO_API_KEY would override the sign-in; unset it first",
        ));
    }
    // Found out now, and not once the user has approved.
    config.check_writable()?;
    if arguments.key {
        let mut changes = vec![Change::set("apiKey", &input::api_key()?)?];
        changes.extend((url != in_use).then(|| Change::set("baseUrl", &url)).transpose()?);
        return match settings::set_up(loader, &changes).await {
            Ok(()) => finish(invocation, &format!("Signed in to {url}."), Exit::Done),
            Err(MemoryError::Honcho(HonchoError::Unauthorized)) => {
                Err(Failure::new(Exit::Credential, format!("{url} refused that key, so it was not saved")))
            }
            Err(MemoryError::Honcho(HonchoError::OutOfScope)) => {
                let fix = "`opencode-honcho setup --workspace NAME` takes both";
                Err(Failure::new(Exit::Credential, format!("that key is for another workspace; {fix}")))
            }
            Err(error) => Err(error.into()),
        };
    }
    let provider = Provider::discover(&http_client(&url).await?, &url).await?;
    let tokens = if arguments.device || !provider.offers_browser() && provider.offers_device() {
        by_device(&provider).await?
    } else {
        by_browser(config, &provider, arguments).await?
    };
    conclude(invocation, &signin::save(loader, tokens, &[]).await?)
}

async fn by_device(provider: &Provider) -> Result<Tokens> {
    let login = DeviceLogin::start(provider).await?;
    output::note(&format!("On any device, open {} and approve the code {}", login.url(), login.user_code()));
    output::note(DeviceLogin::NOTE);
    Ok(login.wait().await?)
}

async fn by_browser(config: &Config, provider: &Provider, arguments: &Login) -> Result<Tokens> {
    let login = BrowserLogin::start(config, provider).await?;
    output::note("Approve the sign-in on this page:");
    output::note(login.url());
    output::note(
        "If the browser is on another machine, paste the address of the page that then fails to load.",
    );
    if !arguments.no_browser {
        open_browser(config, login.url());
    }
    // A read of stdin cannot be cancelled, so this thread is left to end with the process.
    let (paste, mut pasted) = mpsc::unbounded_channel();
    std::thread::spawn(
        move || while input::line().ok().flatten().is_some_and(|line| paste.send(line).is_ok()) {},
    );
    let mut redirected = std::pin::pin!(login.wait());
    loop {
        tokio::select! {
            tokens = &mut redirected => return Ok(tokens?),
            Some(address) = pasted.recv() => match login.paste(&address).await {
                Err(error @ SignInError::WrongAddress) => output::note(&sentence(&error)),
                tokens => return Ok(tokens?),
            },
        }
    }
}

pub async fn logout(invocation: &Invocation, revoke: bool) -> Result {
    let loader = &*invocation.engine.loader;
    let settings = loader.services.config.load()?;
    if settings.credential.is_none() && !(revoke && loader.services.config.grant()?.is_some()) {
        return finish(invocation, "No credential is in use.", Exit::Done);
    }
    let is_shared = settings.credential.as_ref().is_some_and(Credential::is_shared_sign_in);
    let question = "Other Honcho tools share this sign-in. Revoke it, and sign them out too?";
    let revoke = revoke || is_shared && input::is_interactive() && input::agrees(question)?;
    conclude(invocation, &signin::log_out(loader, revoke).await?)
}

fn conclude(invocation: &Invocation, Outcome { level, message }: &Outcome) -> Result {
    finish(invocation, message, if matches!(level, Level::Success) { Exit::Done } else { Exit::Failed })
}

fn finish(invocation: &Invocation, message: &str, exit: Exit) -> Result {
    let message = output::for_shell(message.trim_end());
    invocation.out.done(&json!({ "ok": exit == Exit::Done, "message": message }), &message)?;
    Ok(exit)
}

impl From<SignInError> for Failure {
    fn from(error: SignInError) -> Self {
        let exit = match error {
            SignInError::Config(error) => return error.into(),
            SignInError::KeysOnly => {
                return Self::new(Exit::Failed, format!("{error}: `opencode-honcho login --key`"));
            }
            SignInError::Unavailable(_) | SignInError::BadAnswer(_) => Exit::Unreachable,
            SignInError::NotOffered(_) | SignInError::Local(_) => Exit::Failed,
            _ => Exit::Credential,
        };
        Self::new(exit, error.to_string())
    }
}
