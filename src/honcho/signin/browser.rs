//! Signing in through a browser: an authorization code with PKCE, redirected to a loopback port (RFC 8252).

use std::fs;
use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use oauth2::{CsrfToken, PkceCodeChallenge, PkceCodeVerifier};
use serde_json::json;
use sha2::{Digest, Sha256};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use url::Url;

use super::provider::{Provider, SCOPE, answer, refusal};
use super::{SignInError, Tokens};
use crate::config::Config;
use crate::private_files;

const PATIENCE: Duration = Duration::from_mins(10);
const MAX_REQUEST_BYTES: u64 = 64 << 10;

/// Listens until it is dropped.
pub struct BrowserLogin {
    provider: Provider,
    listener: TcpListener,
    url: Url,
    redirect: Url,
    state: CsrfToken,
    verifier: PkceCodeVerifier,
    client_id: String,
    client_file: PathBuf,
}

impl BrowserLogin {
    pub async fn start(config: &Config, provider: &Provider) -> Result<Self, SignInError> {
        let (Some(mut url), Some(registration)) =
            (provider.endpoint("authorization"), provider.endpoint("registration"))
        else {
            return Err(SignInError::NotOffered("sign-in through a browser"));
        };
        // The id is put back on success alone. A server that has forgotten it tells only the browser.
        let client_file =
            config.state_dir().join(format!("oauth-client-{:.16x}", Sha256::digest(&provider.host)));
        let client_id = match fs::read_to_string(&client_file) {
            Ok(id) if fs::remove_file(&client_file).is_ok() && !id.is_empty() => id,
            _ => register(provider, registration).await?,
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(SignInError::local)?;
        let address = listener.local_addr().map_err(SignInError::local)?;
        let redirect = Url::parse(&format!("http://{address}/callback")).map_err(SignInError::local)?;
        let ((challenge, verifier), state) =
            (PkceCodeChallenge::new_random_sha256(), CsrfToken::new_random());
        url.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("client_id", &client_id),
            ("redirect_uri", redirect.as_str()),
            ("scope", SCOPE),
            ("state", state.secret()),
            ("code_challenge", challenge.as_str()),
            ("code_challenge_method", "S256"),
        ]);
        Ok(Self {
            provider: provider.clone(),
            listener,
            url,
            redirect,
            state,
            verifier,
            client_id,
            client_file,
        })
    }

    /// The page on which the user approves.
    pub fn url(&self) -> &str {
        self.url.as_str()
    }

    /// Waits for the browser to come back to this machine.
    pub async fn wait(&self) -> Result<Tokens, SignInError> {
        tokio::time::timeout(PATIENCE, self.serve()).await.unwrap_or(Err(SignInError::TimedOut))
    }

    /// For a browser on another machine: takes the address that it failed to load.
    pub async fn paste(&self, address: &str) -> Result<Tokens, SignInError> {
        // A terminal may have wrapped or quoted it, and a browser may have dropped the scheme.
        let address: String =
            address.chars().filter(|c| !c.is_whitespace() && !"\"'<>".contains(*c)).collect();
        let query = address.rsplit('?').next().and_then(|rest| rest.split('#').next()).unwrap_or_default();
        let field = |name: &str| {
            url::form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == name).map(|(_, value)| value)
        };
        if field("state").as_deref() != Some(self.state.secret()) {
            return Err(SignInError::WrongAddress);
        }
        if let Some(code) = field("error") {
            return Err(refusal(&code));
        }
        let code = field("code").ok_or(SignInError::WrongAddress)?;
        let form = [
            ("grant_type", "authorization_code"),
            ("code", &code),
            ("redirect_uri", self.redirect.as_str()),
            ("code_verifier", self.verifier.secret()),
        ];
        let tokens = Tokens::request(&self.provider, &self.client_id, &form).await?;
        // Without it, the next sign-in only registers again.
        let _ = self.keep_client_id();
        Ok(tokens)
    }

    fn keep_client_id(&self) -> io::Result<()> {
        private_files::create_folder(self.client_file.parent().ok_or(io::ErrorKind::InvalidInput)?)?;
        let mut file = private_files::options().create(true).truncate(true).open(&self.client_file)?;
        file.write_all(self.client_id.as_bytes())
    }

    async fn serve(&self) -> Result<Tokens, SignInError> {
        // Browsers open connections that they never use, so all are read side by side.
        let mut requests = JoinSet::new();
        loop {
            tokio::select! {
                accepted = self.listener.accept() => drop(requests.spawn(read_target(accepted.map_err(SignInError::local)?.0))),
                Some(request) = requests.join_next() => {
                    let Ok(Some((target, stream))) = request else { continue };
                    let outcome = self.paste(&target).await;
                    match &outcome {
                        Ok(_) => reply(stream, "200 OK", "Signed in to Honcho. You can close this tab.").await,
                        Err(SignInError::WrongAddress) => {
                            reply(stream, "404 Not Found", "This is not part of the sign-in.").await;
                            continue;
                        }
                        Err(error) => reply(stream, "400 Bad Request", &format!("Not signed in: {error}.")).await,
                    }
                    return outcome;
                }
            }
        }
    }
}

/// RFC 7591. The redirect is registered without a port, so that any free one will do.
async fn register(provider: &Provider, endpoint: Url) -> Result<String, SignInError> {
    let client = json!({
        "client_name": env!("CARGO_PKG_NAME"),
        "redirect_uris": ["http://127.0.0.1/callback"],
        "grant_types": ["authorization_code", "refresh_token"],
        "token_endpoint_auth_method": "none",
        "scope": SCOPE,
    });
    let registered = answer(provider.http.post(endpoint).json(&client)).await?;
    registered["client_id"].as_str().map(Into::into).ok_or(SignInError::BadAnswer("it holds no client id"))
}

/// Reads the whole head, since closing a socket with unread data would lose the reply.
async fn read_target(mut stream: TcpStream) -> Option<(String, TcpStream)> {
    let mut lines = BufReader::new((&mut stream).take(MAX_REQUEST_BYTES)).lines();
    let target = lines.next_line().await.ok()??.split(' ').nth(1)?.to_owned();
    while !lines.next_line().await.ok()??.is_empty() {}
    Some((target, stream))
}

async fn reply(mut stream: TcpStream, status: &str, text: &str) {
    let headers = "Content-Type: text/plain; charset=utf-8\r\nCache-Control: no-store\r\nConnection: close";
    let response = format!("HTTP/1.1 {status}\r\n{headers}\r\nContent-Length: {}\r\n\r\n{text}", text.len());
    // The sign-in stands even if the tab is gone.
    let _ = stream.write_all(response.as_bytes()).await;
}

/// Asks the desktop to open `url`. False where there is none, as over SSH.
pub fn open_browser(config: &Config, url: &str) -> bool {
    let is_set = |name| config.env().get(name).is_some();
    let (program, arguments): (_, &[&str]) = match std::env::consts::OS {
        _ if is_set("SSH_CONNECTION") => return false,
        "macos" => ("open", &[]),
        "windows" => ("rundll32", &["url.dll,FileProtocolHandler"]),
        // With no display, a text browser would take over the terminal.
        _ if is_set("DISPLAY") || is_set("WAYLAND_DISPLAY") => ("xdg-open", &[]),
        _ => return false,
    };
    let mut command = Command::new(program);
    command.args(arguments).arg(url).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command.spawn().map(|mut opener| std::thread::spawn(move || opener.wait())).is_ok()
}
