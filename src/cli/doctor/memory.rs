//! Checks of the settings, of Honcho and of the local store.

use super::{Check, Finding, Verdict};
use crate::cli::Invocation;
use crate::cli::purge::describe;
use crate::config::{Config, ConfigError, Credential, Source};
use crate::view::status::Status;

use crate::account::settings;
use crate::context::consent::{self, Off, Use};
use crate::context::{ContextLoader, Paused, Services};
use crate::honcho::{HonchoError, is_loopback};
use crate::import::refill::Refill;
use crate::memory::{Memory, MemoryError};
use crate::store::{StoreError, purge};
use crate::view::queue;

const CONFIG: Check = Check("config");
const ENDPOINT: Check = Check("endpoint");
const CREDENTIAL: Check = Check("credential");
const STORE: Check = Check("store");
const DELIVERED: Check = Check("delivered");
const QUEUE: Check = Check("queue");

pub async fn check(invocation: &Invocation) -> Vec<Finding> {
    let services = &*invocation.engine.loader.services;
    let memory = invocation.engine.memory(None);
    let mut findings = config(&services.config, memory.as_ref());
    let paused = "the settings cannot be used";
    findings.extend(match &memory {
        Ok(memory) => honcho(&invocation.engine.loader, memory).await,
        Err(_) => [ENDPOINT.skipped(paused), CREDENTIAL.skipped(paused)],
    });
    let is_connected = findings.last().is_some_and(|credential| credential.verdict == Verdict::Ok);
    let store = store(services).await;
    let is_usable = store.fix.is_none();
    findings.push(store);
    findings.extend(services.store.set_aside_files().iter().map(|file| {
        let message =
            format!("{} is an earlier store that was found corrupt", services.config.env().tilde(file));
        STORE.warning(message, "/honcho:import refills memory from your history; then delete that file")
    }));
    match &memory {
        Err(_) => findings.push(QUEUE.skipped(paused)),
        Ok(_) if !is_usable => findings.push(QUEUE.skipped("the store cannot be used")),
        Ok(_) if !services.store.path().exists() => findings.push(QUEUE.ok("nothing is waiting")),
        Ok(memory) => {
            findings.extend(queue(memory).await);
            if is_connected {
                findings.extend(delivered(memory).await);
            }
        }
    }
    findings
}

fn config(config: &Config, memory: Result<&Memory, &Paused>) -> Vec<Finding> {
    let path = config.env().tilde(config.path());
    let mut findings = vec![match memory {
        Ok(_) if config.path().exists() => CONFIG.ok(&path),
        Ok(_) => CONFIG.ok(format!("{path} does not exist yet, so the defaults apply")),
        Err(paused) => {
            let fix = match paused {
                Paused::Config(ConfigError::Syntax { line, .. }) => {
                    format!("correct the file at or just before line {line}; until then it is never overwritten")
                }
                Paused::Config(ConfigError::Unreadable { .. }) => format!("make {path} a UTF-8 file that you can read"),
                _ => "correct that value where it is set; `opencode-honcho config set` or `config unset` changes a saved one".into(),
            };
            CONFIG.error(format!("memory is paused: {paused}"), fix)
        }
    }];
    let Ok(settings) = config.load() else { return findings };
    findings
        .extend(settings.problems().into_iter().map(|problem| CONFIG.warning(problem.message, problem.fix)));
    #[cfg(unix)]
    if let Ok(file) = config.path().metadata()
        && std::os::unix::fs::MetadataExt::mode(&file) & 0o044 != 0
        && settings.credential.as_ref().is_some_and(is_in_file)
    {
        findings.push(
            CONFIG.warning(
                "other users may read the file, and its credential",
                format!("run `chmod 600 {path}`"),
            ),
        );
    }
    if settings.configured() && !settings.observation_mode_stamped {
        let fix = "run `opencode-honcho config set observationMode unified` to share memory with your other agents, \
                   or set it to directional";
        findings.push(CONFIG.warning("observationMode is not chosen, so memory stays directional", fix));
    }
    if let Ok(memory) = memory
        && let Err(off) = consent::in_project(&settings, &memory.context.project, Use::Save)
    {
        let fix = match off {
            Off::Project => {
                "if that is not meant, take the folder out of excludePaths, or use /honcho:on in OpenCode"
            }
            Off::Saving => "if that is not meant, run `opencode-honcho config set saveMessages true`",
            _ => {
                "if that is not meant, unset HONCHO_ENABLED and run `opencode-honcho config set enabled true`"
            }
        };
        findings.push(CONFIG.warning(off.to_string(), fix));
    }
    findings
}

#[cfg(unix)]
fn is_in_file(credential: &Credential) -> bool {
    !matches!(credential, Credential::Key { source: Source::Variable(_) })
}

async fn honcho(loader: &ContextLoader, memory: &Memory) -> [Finding; 2] {
    let settings = &*memory.context.settings;
    if !settings.configured() {
        return [
            ENDPOINT.ok("none: memory is local only, until /honcho:setup connects Honcho"),
            CREDENTIAL.ok("none is needed"),
        ];
    }
    let (url, origin) = (&settings.base_url, settings.credential.as_ref().map(Credential::origin));
    let answers = if url.starts_with("http:") && !is_loopback(url) && origin.is_some() {
        ENDPOINT.warning(
            format!("{url} answers, but the credential travels unencrypted"),
            "put the server behind https",
        )
    } else {
        ENDPOINT.ok(format!("{url} answers"))
    };
    match (settings::check(loader, &[]).await, origin) {
        (Err(MemoryError::Off(_)), _) => {
            [ENDPOINT, CREDENTIAL].map(|check| check.skipped("memory is off here"))
        }
        (Ok(()), Some(origin)) => [answers, CREDENTIAL.ok(format!("{origin}, accepted"))],
        (Ok(()), None) => [answers, CREDENTIAL.ok("none, and the server needs none")],
        (Err(MemoryError::Honcho(HonchoError::Unauthorized)), origin) => {
            let workspace = &memory.context.peers.workspace;
            let message = origin.map_or("the server needs a key, and none is set".into(), |origin| {
                format!("Honcho refused the {origin} for the workspace {workspace}")
            });
            let fix = match &settings.credential {
                Some(Credential::Key { source: Source::Variable(name) }) => {
                    format!("correct or unset {name}")
                }
                _ => {
                    "run `opencode-honcho login --key` with a key for that workspace, or /honcho:login".into()
                }
            };
            [answers, CREDENTIAL.error(message, fix)]
        }
        (Err(MemoryError::Honcho(HonchoError::OutOfScope)), _) => {
            let message = format!("it is not for the workspace {}", memory.context.peers.workspace);
            [
                answers,
                CREDENTIAL.error(message, "run `opencode-honcho setup --workspace NAME` with the key's own"),
            ]
        }
        (Err(MemoryError::Honcho(error @ HonchoError::NarrowKey)), _) => [
            answers,
            CREDENTIAL.error(error.to_string(), "run `opencode-honcho login --key` with such a key"),
        ],
        (Err(MemoryError::Honcho(error @ HonchoError::SignIn(_))), _) => [
            ENDPOINT.skipped("there is no usable sign-in to try it with"),
            CREDENTIAL.error(error.to_string(), "run /honcho:login"),
        ],
        (Err(error), _) => {
            let fix = format!(
                "if {url} is right, start the server or wait for it: messages are kept meanwhile. If not, run /honcho:setup"
            );
            [ENDPOINT.error(error.to_string(), fix), CREDENTIAL.skipped("Honcho did not answer")]
        }
    }
}

async fn store(services: &Services) -> Finding {
    let (store, path) = (&services.store, services.config.env().tilde(services.store.path()));
    let writable = "free some disk space, or give yourself write access to that folder and its files";
    if !store.path().exists() {
        let nearest = store.path().ancestors().find(|folder| folder.exists()).unwrap_or(store.path());
        return match tempfile::tempfile_in(nearest) {
            Ok(_) => STORE.ok(format!("{path} is created on first use")),
            Err(error) => STORE.error(format!("{path} cannot be created ({})", error.kind()), writable),
        };
    }
    if let Some(damage) = store.damage() {
        let fix = "run /honcho:import. The first query to meet the damage sets the file aside and starts a new store";
        return STORE.error(format!("{path} is corrupt ({damage})"), fix);
    }
    // Through the writer, which proves that it can be written.
    match store.write(purge::contents).await {
        Ok(contents) => STORE.ok(format!("{path}: {}", describe(contents))),
        Err(error @ StoreError::Newer { .. }) => {
            STORE.error(error.to_string(), "install the newest opencode-honcho-native, here and in OpenCode")
        }
        Err(error) => STORE.error(error.to_string(), writable),
    }
}

async fn queue(memory: &Memory) -> Vec<Finding> {
    let stored = Status::local(memory).await.stored;
    let cause = stored.trouble.map(|trouble| format!(" (last trouble: {trouble})")).unwrap_or_default();
    let waiting = (stored.queue.waiting > 0).then(|| {
        let state = queue::items(stored.queue.waiting, &format!("waiting to be sent{cause}"));
        QUEUE.warning(state, "run `opencode-honcho flush`, or start OpenCode")
    });
    let stuck = queue::stuck(stored.queue, memory.context.honcho.is_some());
    let findings: Vec<_> =
        waiting.into_iter().chain(stuck.map(|items| QUEUE.warning(items.state, items.fix))).collect();
    if findings.is_empty() { vec![QUEUE.ok("nothing is waiting")] } else { findings }
}

/// `None` if nothing was delivered, or nothing may be.
async fn delivered(memory: &Memory) -> Option<Finding> {
    match Refill::new(&memory.context).await.ok()?.spot_check().await {
        Ok((_, 0)) => None,
        Ok((0, asked)) => {
            Some(DELIVERED.ok(format!("Honcho still has a sample of {asked} that it was sent")))
        }
        Ok((lacking, asked)) => Some(DELIVERED.warning(
            format!("of a sample of {asked} that it was sent, Honcho has not kept {lacking}"),
            "unless you deleted them there on purpose, run `opencode-honcho import --yes --refill`",
        )),
        Err(error) => Some(DELIVERED.skipped(error.to_string())),
    }
}
