//! Each flow, against a server on loopback that plays a script.

use std::collections::{HashMap, VecDeque};
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use oauth2::{PkceCodeChallenge, PkceCodeVerifier};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use url::Url;

use super::*;
use crate::config::Environment;

/// Slow enough for other processes, and for a caller's deadline, to fall inside a refresh.
const ANSWER_TIME: Duration = Duration::from_millis(60);

#[derive(Default)]
struct Script {
    /// For each POST in turn. Status 0 drops the connection.
    answers: VecDeque<(u16, Value)>,
    /// Each POST's fields, and its `path`.
    posts: Vec<Value>,
    metadata: Value,
}

struct Rig {
    home: TempDir,
    host: String,
    config: Config,
    http: Client,
    script: Arc<Mutex<Script>>,
}

fn config_in(home: &Path) -> Config {
    Config::new(Environment::new(HashMap::from([("HOME".into(), home.display().to_string())])), None)
}

fn client() -> Client {
    #[expect(deprecated, reason = "ring is the provider that the addon ships")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder()
        .no_proxy()
        .redirect(reqwest::redirect::Policy::none())
        .tls_certs_only([])
        .build()
        .unwrap()
}

fn fields(form: &str) -> Value {
    url::form_urlencoded::parse(form.as_bytes()).collect()
}

async fn serve(stream: TcpStream, script: Arc<Mutex<Script>>) {
    let (mut stream, mut head) = (BufReader::new(stream), String::new());
    while stream.read_line(&mut head).await.unwrap() > 2 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
    let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
    stream.read_exact(&mut body).await.unwrap();
    let (status, answer) = if head.starts_with("GET /.well-known/oauth-authorization-server ") {
        let metadata = script.lock().unwrap().metadata.clone();
        (if metadata.is_null() { 404 } else { 200 }, metadata)
    } else {
        let mut post =
            serde_json::from_slice(&body).unwrap_or_else(|_| fields(str::from_utf8(&body).unwrap()));
        post["path"] = head.split(' ').nth(1).into();
        script.lock().unwrap().posts.push(post);
        tokio::time::sleep(ANSWER_TIME).await;
        script.lock().unwrap().answers.pop_front().unwrap_or((400, json!({ "error": "invalid_grant" })))
    };
    if status != 0 {
        let response = format!("HTTP/1.1 {status} -\r\nConnection: close\r\n\r\n{answer}");
        stream.write_all(response.as_bytes()).await.unwrap();
    }
}

fn tokens() -> (u16, Value) {
    (200, json!({ "access_token": "new-access", "refresh_token": "new-refresh" }))
}

fn error(code: &str) -> (u16, Value) {
    (400, json!({ "error": code }))
}

impl Rig {
    async fn new(answers: impl IntoIterator<Item = (u16, Value)>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let host = format!("http://{}", listener.local_addr().unwrap());
        let endpoints = ["authorization", "registration", "token", "device_authorization", "revocation"];
        let metadata = endpoints
            .map(|name| (format!("{name}_endpoint"), format!("{host}/{name}")))
            .into_iter()
            .collect();
        let script = Arc::new(Mutex::new(Script {
            answers: answers.into_iter().collect(),
            metadata,
            ..Script::default()
        }));
        let shared = script.clone();
        tokio::spawn(async move {
            loop {
                tokio::spawn(serve(listener.accept().await.unwrap().0, shared.clone()));
            }
        });
        let home = tempfile::tempdir().unwrap();
        Self { config: config_in(home.path()), home, host, http: client(), script }
    }

    /// Writes a shared sign-in beside the keys of `root`.
    fn sign_in(&self, seconds_left: f64, mut root: Value) {
        root["baseUrl"] = json!(self.host);
        root["oauth"] = json!({
            "accessToken": "old-access", "refreshToken": self.refresh_token(), "clientId": "client",
            "accessExpiresAt": super::tokens::now() + seconds_left, "host": format!("{}/", self.host), "theirs": 1,
        });
        fs::create_dir_all(self.config.state_dir()).unwrap();
        fs::write(self.config.path(), root.to_string()).unwrap();
    }

    /// Its own for each test, because the process remembers spent ones.
    fn refresh_token(&self) -> String {
        format!("refresh-{}", self.home.path().display())
    }

    async fn bearer(&self) -> Result<Option<String>, SignInError> {
        let token = bearer(&self.config, &self.config.load().unwrap(), &self.http).await?;
        Ok(token.map(|token| token.expose_secret().to_owned()))
    }

    async fn provider(&self) -> Provider {
        Provider::discover(&self.http, &self.host).await.unwrap()
    }

    fn posts(&self) -> Vec<Value> {
        self.script.lock().unwrap().posts.clone()
    }

    fn file(&self) -> Value {
        parse_jsonc(self.config.path()).unwrap()
    }
}

#[tokio::test]
async fn a_live_token_is_used_for_its_own_host_alone() {
    let rig = Rig::new([]).await;
    rig.sign_in(600.0, json!({ "apiKey": "root-key" }));
    assert_eq!(rig.bearer().await.unwrap().as_deref(), Some("old-access"));
    rig.config.apply(&[Change::set("baseUrl", "http://127.0.0.1:1").unwrap()]).unwrap();
    assert_eq!(rig.bearer().await.unwrap().as_deref(), Some("root-key"));
    assert!(rig.posts().is_empty());
}

#[tokio::test]
async fn a_refresh_outlives_its_caller_and_keeps_the_rest_of_the_block() {
    let rig = Rig::new([tokens()]).await;
    rig.sign_in(-1.0, json!({}));
    let asked = async {
        while rig.posts().is_empty() {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    };
    tokio::select! {
        outcome = rig.bearer() => panic!("answered before the server: {outcome:?}"),
        () = asked => {}
    }
    assert_eq!(rig.bearer().await.unwrap().as_deref(), Some("new-access"));
    let form = json!({ "grant_type": "refresh_token", "refresh_token": rig.refresh_token(), "client_id": "client", "path": "/token" });
    assert_eq!(rig.posts(), [form]);
    let block = &rig.file()["oauth"];
    assert_eq!(json!([block["refreshToken"], block["theirs"]]), json!(["new-refresh", 1]));
    assert!((block["accessExpiresAt"].as_f64().unwrap() - super::tokens::now() - 3600.0).abs() < 300.0);
}

/// Runs itself again as each of the four.
#[tokio::test]
async fn four_processes_refresh_once() {
    const HOME: &str = "SIGN_IN_TEST_HOME";
    if let Some(home) = std::env::var_os(HOME) {
        let config = config_in(Path::new(&home));
        let token = bearer(&config, &config.load().unwrap(), &client()).await.unwrap().unwrap();
        return assert_eq!(token.expose_secret(), "new-access");
    }
    let rig = Rig::new([tokens()]).await;
    rig.sign_in(-1.0, json!({}));
    let runs = [(); 4].map(|()| {
        let mut process = Command::new(std::env::current_exe().unwrap());
        process.arg("four_processes_refresh_once").env(HOME, rig.home.path());
        tokio::task::spawn_blocking(move || process.output().unwrap())
    });
    for run in runs {
        let report = String::from_utf8(run.await.unwrap().stdout).unwrap();
        assert!(report.contains("1 passed"), "{report}");
    }
    assert_eq!(rig.posts().len(), 1);
}

#[tokio::test]
async fn a_refresh_waits_for_pi_and_then_takes_its_token() {
    let rig = Rig::new([]).await;
    rig.sign_in(-1.0, json!({}));
    let lock = rig.config.path().with_file_name(".pi-honcho.lock");
    fs::create_dir(&lock).unwrap();
    let pi = async {
        tokio::time::sleep(ANSWER_TIME * 4).await;
        rig.config.renew_grant(&json!({ "accessToken": "from-pi", "accessExpiresAt": 4e9 })).unwrap();
        fs::remove_dir(&lock).unwrap();
    };
    assert_eq!(tokio::join!(rig.bearer(), pi).0.unwrap().as_deref(), Some("from-pi"));
    assert!(rig.posts().is_empty() && !lock.exists());
}

#[tokio::test]
async fn an_outage_is_tried_again_and_a_refusal_is_not() {
    let rig = Rig::new([(503, json!({})), (0, json!({})), error("invalid_grant")]).await;
    rig.sign_in(100.0, json!({}));
    assert_eq!(rig.bearer().await.unwrap().as_deref(), Some("old-access"), "it is due, but still live");
    rig.sign_in(-1.0, json!({}));
    assert!(matches!(rig.bearer().await, Err(SignInError::Unavailable(_))));
    for _ in 0..2 {
        assert_eq!(rig.bearer().await, Err(SignInError::Ended));
    }
    rig.sign_in(-1.0, json!({ "apiKey": "root-key" }));
    assert_eq!(rig.bearer().await.unwrap().as_deref(), Some("root-key"));
    assert_eq!(rig.posts().len(), 3);
}

#[tokio::test]
async fn no_token_is_spent_when_the_new_one_could_not_be_saved() {
    let rig = Rig::new([tokens()]).await;
    rig.sign_in(-1.0, json!({ "schemaVersion": 3 }));
    assert!(matches!(rig.bearer().await, Err(SignInError::Config(_))));
    assert!(rig.posts().is_empty());
}

#[tokio::test]
async fn a_server_without_discovery_takes_keys_but_still_refreshes() {
    let rig = Rig::new([(200, json!({ "access_token": "new-access", "expires_in": 600 }))]).await;
    rig.script.lock().unwrap().metadata = Value::Null;
    assert_eq!(Provider::discover(&rig.http, &rig.host).await.err(), Some(SignInError::KeysOnly));
    rig.sign_in(-1.0, json!({}));
    assert_eq!(rig.bearer().await.unwrap().as_deref(), Some("new-access"));
    assert_eq!(rig.posts()[0]["path"], "/oauth/token");
    assert_eq!(rig.file()["oauth"]["refreshToken"], rig.refresh_token());
}

fn redirect_of(login: &BrowserLogin, outcome: &str) -> String {
    let asked = fields(Url::parse(login.url()).unwrap().query().unwrap());
    format!(
        "{}?{outcome}&state={}",
        asked["redirect_uri"].as_str().unwrap(),
        asked["state"].as_str().unwrap()
    )
}

#[tokio::test]
async fn the_browser_comes_back_with_a_code() {
    let rig = Rig::new([(201, json!({ "client_id": "ours" })), tokens()]).await;
    rig.config.apply(&[Change::set("apiKey", "root-key").unwrap()]).unwrap();
    let login = BrowserLogin::start(&rig.config, &rig.provider().await).await.unwrap();
    let redirect = redirect_of(&login, "code=a%2Fb");
    let browser = async {
        let _unused = TcpStream::connect(Url::parse(&redirect).unwrap().authority()).await.unwrap();
        assert_eq!(rig.http.get(format!("{redirect}-stale")).send().await.unwrap().status(), 404);
        rig.http.get(&redirect).send().await.unwrap().text().await.unwrap()
    };
    let (tokens, page) = tokio::join!(login.wait(), browser);
    assert!(page.starts_with("Signed in"), "{page}");
    save(&rig.config, tokens.unwrap()).await.unwrap();
    assert_eq!(rig.bearer().await.unwrap().as_deref(), Some("new-access"));
    assert_eq!(rig.file()["apiKey"], "root-key");

    let (asked, posts) = (fields(Url::parse(login.url()).unwrap().query().unwrap()), rig.posts());
    assert_eq!(posts[0]["redirect_uris"], json!(["http://127.0.0.1/callback"]));
    assert_eq!(json!([posts[1]["code"], posts[1]["redirect_uri"]]), json!(["a/b", asked["redirect_uri"]]));
    let verifier = PkceCodeVerifier::new(posts[1]["code_verifier"].as_str().unwrap().into());
    assert_eq!(PkceCodeChallenge::from_code_verifier_sha256(&verifier).as_str(), asked["code_challenge"]);

    let again = BrowserLogin::start(&rig.config, &rig.provider().await).await.unwrap();
    assert!(again.url().contains("client_id=ours") && rig.posts().len() == 2, "it registers once");
}

#[tokio::test]
async fn an_address_can_be_pasted_until_it_is_right() {
    let rig = Rig::new([(200, json!({ "client_id": "ours" })), tokens()]).await;
    let login = BrowserLogin::start(&rig.config, &rig.provider().await).await.unwrap();
    for wrong in ["", "abc", login.url(), "http://127.0.0.1/callback?code=c&state=other"] {
        assert_eq!(login.paste(wrong).await.unwrap_err(), SignInError::WrongAddress, "{wrong}");
    }
    assert_eq!(
        login.paste(&redirect_of(&login, "error=access_denied")).await.unwrap_err(),
        SignInError::Denied
    );
    let wrapped = format!(" \"{}\"\n", redirect_of(&login, "co\nde=c").trim_start_matches("http://"));
    assert_eq!(login.paste(&wrapped).await.unwrap().block["accessToken"], "new-access");
}

fn device_code(expires_in: f64) -> (u16, Value) {
    let page = "http://127.0.0.1/device";
    (
        200,
        json!({ "device_code": "d", "user_code": "AB-CD", "verification_uri": page, "interval": 0.01, "expires_in": expires_in }),
    )
}

#[tokio::test]
async fn a_device_code_is_polled_through_trouble() {
    let rig = Rig::new([
        device_code(60.0),
        error("authorization_pending"),
        (502, json!({})),
        (0, json!({})),
        tokens(),
    ])
    .await;
    let login = DeviceLogin::start(&rig.provider().await).await.unwrap();
    assert_eq!((login.user_code(), login.url()), ("AB-CD", "http://127.0.0.1/device"));
    save(&rig.config, login.wait().await.unwrap()).await.unwrap();
    let block = &rig.file()["oauth"];
    assert_eq!(json!([block["clientId"], block["host"]]), json!(["honcho-cli", rig.host]));
    assert_eq!(rig.bearer().await.unwrap().as_deref(), Some("new-access"));
}

#[tokio::test]
async fn a_device_code_can_be_denied_expire_or_be_slowed_down() {
    let answers =
        [device_code(60.0), error("access_denied"), device_code(0.0), device_code(60.0), error("slow_down")];
    let rig = Rig::new(answers).await;
    let wait = async || DeviceLogin::start(&rig.provider().await).await.unwrap().wait().await;
    assert_eq!(wait().await.unwrap_err(), SignInError::Denied);
    assert_eq!(wait().await.unwrap_err(), SignInError::TimedOut);
    assert!(
        tokio::time::timeout(Duration::from_secs(1), wait()).await.is_err(),
        "one more poll would be refused"
    );
}

#[tokio::test]
async fn logout_leaves_what_other_tools_use_unless_asked() {
    let rig = Rig::new([(200, Value::Null), (503, Value::Null)]).await;
    for (revoke_shared, revoked) in [(false, false), (true, true), (true, false)] {
        rig.sign_in(600.0, json!({ "apiKey": "root-key" }));
        let outcome = logout(&rig.config, &rig.http, revoke_shared).await.unwrap();
        assert_eq!(
            (outcome.revoked, outcome.notes.len()),
            (revoked, if revoked { 1 } else { 2 }),
            "{outcome:?}"
        );
        assert_eq!(rig.bearer().await.unwrap(), None);
        assert_eq!(rig.file()["oauth"].is_null(), revoke_shared);
        assert_eq!(rig.file()["apiKey"], "root-key");
    }
    let posts = rig.posts();
    assert_eq!(
        json!([posts.len(), posts[0]["path"], posts[0]["token"]]),
        json!([2, "/revocation", rig.refresh_token()])
    );
}
