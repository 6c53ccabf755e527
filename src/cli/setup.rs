//! `setup`: the dialog's questions on a terminal, or their answers as options.

use serde_json::json;

use super::arguments::Setup;
use super::{Exit, Failure, Invocation, Result, index, input, output};
use crate::account::setup::{self, Answers, Question};
use crate::account::{left_behind, settings};
use crate::config::{CLOUD_URL, Change, ObservationMode};
use crate::context::ContextLoader;
use crate::import::sources::agents::Agent;
use crate::text::sentence;
use crate::view::index::MODEL_OFFER;
use crate::view::report::{Row, Tone};

pub async fn run(invocation: &Invocation, arguments: Setup) -> Result {
    let loader = &*invocation.engine.loader;
    let start = setup::start(loader)?;
    let earlier = left_behind::account(loader).await;
    let asks = input::is_interactive() && !arguments.key_stdin;
    let url = match arguments.url {
        Some(url) => {
            Change::set("baseUrl", &url).map_err(|error| Failure::new(Exit::Usage, error.to_string()))?;
            Some(url)
        }
        None if arguments.cloud => Some(CLOUD_URL.into()),
        None if arguments.local => None,
        None if asks => {
            match input::choose(
                "Where should memory be kept?",
                &["Honcho's cloud", "Your own Honcho server", "This machine only"],
            )? {
                0 => Some(CLOUD_URL.into()),
                1 => Some(ask_url(loader, &start.self_hosted_url)?),
                _ => None,
            }
        }
        None => return Err(Failure::new(Exit::Usage, "say where memory is kept: --cloud, --url or --local")),
    };
    let key = match &url {
        Some(_) if arguments.key_stdin => input::api_key()?,
        Some(url) if asks => ask_key(loader, url)?,
        _ => String::new(),
    };
    let peer_name = match arguments.name {
        None if asks => Some(input::ask("Your name", &start.peer_name)?),
        name => name,
    };
    let mut answers = Answers { url, key, peer_name, workspace: arguments.workspace };
    let message = loop {
        let verdict = setup::finish(loader, &answers).await?;
        let Some(question) = verdict.again else { break verdict.message };
        if !asks {
            let option =
                if matches!(question, Question::Workspace) { " --workspace takes its name." } else { "" };
            return Err(Failure::new(question.into(), verdict.message + option));
        }
        output::note(&output::for_shell(&verdict.message));
        let url = answers.url.clone().unwrap_or_default();
        match question {
            Question::PeerName => answers.peer_name = Some(input::ask("Your name", &start.peer_name)?),
            Question::Workspace => answers.workspace = Some(input::ask("Workspace", &start.workspace)?),
            Question::Key => answers.key = ask_key(loader, &url)?,
            Question::Url => {
                let again = ask_url(loader, &url)?;
                // A key is sent only to the address that it was typed for.
                if again != url {
                    answers.key = ask_key(loader, &again)?;
                }
                answers.url = Some(again);
            }
        }
    };

    let mut rows = vec![Row::note(&message).tone(Tone::Good)];
    let now = loader.services.config.load()?;
    if now.configured() && !now.observation_mode_stamped {
        if asks {
            ask_mode(loader).await?;
        } else {
            let advice = "observationMode is not chosen, so memory stays directional. To share it with your other agents: \
                          `opencode-honcho config set observationMode unified`.";
            rows.push(Row::note(advice).tone(Tone::Warning));
        }
    }
    if let Some(earlier) = earlier {
        rows.extend(offer_to_bring(invocation, earlier, asks).await?);
    }
    if asks {
        rows.extend(offer_model(invocation).await?);
    }
    rows.push(Row::note(
        "To bring in your earlier chats: /honcho:import in OpenCode, or `opencode-honcho import FILE…`.",
    ));
    rows.extend(Agent::found(loader.services.config.env()).into_iter().map(|agent| {
        Row::note(format!(
            "{} has chats here too: `opencode-honcho import --from {}`.",
            agent.name(),
            agent.id()
        ))
    }));
    let path = loader.services.config.path().display().to_string();
    invocation.out.rows(
        &json!({ "ok": true, "message": message, "configured": now.configured(), "configPath": path }),
        rows,
    )?;
    Ok(Exit::Done)
}

/// A download that fails is no failure of setup.
async fn offer_model(invocation: &Invocation) -> Result<Option<Row>> {
    let context = invocation.memory()?.context;
    if !context.lacks_default_model() || !input::agrees(MODEL_OFFER)? {
        return Ok(None);
    }
    Ok(Some(match index::fetch_model(&context).await {
        Ok(_) => Row::note("The embedding model is downloaded.").tone(Tone::Good),
        Err(failure) => {
            Row::note(format!("{} `opencode-honcho index` tries again.", sentence(&failure.message)))
                .tone(Tone::Warning)
        }
    }))
}

async fn offer_to_bring(invocation: &Invocation, earlier: i64, asks: bool) -> Result<Option<Row>> {
    let memory = invocation.memory()?;
    // The connection is saved, so a store that cannot be read is no failure of setup.
    let Ok(Some(left)) = left_behind::describe(&memory, earlier).await else { return Ok(None) };
    Ok(Some(if asks && input::agrees(&format!("{left} Bring that along?"))? {
        Row::note(output::for_shell(&left_behind::bring(&memory, earlier).await?.message))
    } else {
        Row::note(format!("{left} `opencode-honcho flush --here --all` brings that along."))
            .tone(Tone::Warning)
    }))
}

impl From<Question> for Exit {
    fn from(question: Question) -> Self {
        match question {
            Question::Url => Self::Unreachable,
            Question::Key | Question::Workspace => Self::Credential,
            Question::PeerName => Self::Usage,
        }
    }
}

fn ask_url(loader: &ContextLoader, default: &str) -> Result<String> {
    loop {
        match setup::address(loader, &input::ask("Honcho's address", default)?) {
            Ok(address) => return Ok(address.url),
            Err(error) => output::note(&sentence(&error)),
        }
    }
}

fn ask_key(loader: &ContextLoader, url: &str) -> Result<String> {
    output::note(&setup::address(loader, url)?.hint);
    input::secret("API key")
}

async fn ask_mode(loader: &ContextLoader) -> Result<()> {
    let choices =
        ["Keep it to this agent, as it has been (directional)", "Share it with your other agents (unified)"];
    let modes = [ObservationMode::Directional, ObservationMode::Unified];
    let mode =
        modes[input::choose("The connection is saved. Who should see what is learnt about you?", &choices)?];
    Ok(settings::save(loader, &[Change::set("observationMode", mode.as_str())?]).await?)
}
