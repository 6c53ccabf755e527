//! Questions, asked on stderr, and text from stdin.

use std::io::{self, IsTerminal, Read};

use super::stream::Blocking;
use super::{Exit, Failure, Result, output};

/// Far more than any key or conclusion.
const MAX_INPUT_BYTES: usize = 1_000_000;

pub fn is_interactive() -> bool {
    io::stdin().is_terminal()
}

fn cancelled() -> Failure {
    Failure::new(Exit::Failed, "cancelled; nothing was changed")
}

/// One line without its surrounding spaces, or `None` at the end of the input.
pub fn line() -> io::Result<Option<String>> {
    let mut line = String::new();
    let length = io::stdin().read_line(&mut line)?;
    Ok((length > 0).then(|| line.trim().to_owned()))
}

/// An empty answer gives `default`.
pub fn ask(question: &str, default: &str) -> Result<String> {
    output::to_stderr(&if default.is_empty() {
        format!("{question}: ")
    } else {
        format!("{question} [{default}]: ")
    });
    let answer = line()?.ok_or_else(cancelled)?;
    Ok(if answer.is_empty() { default.to_owned() } else { answer })
}

/// The position of the choice that was picked. The first is the default.
pub fn choose(question: &str, choices: &[&str]) -> Result<usize> {
    output::to_stderr(&format!("{question}\n"));
    for (choice, number) in choices.iter().zip(1..) {
        output::to_stderr(&format!("  {number}  {choice}\n"));
    }
    loop {
        match ask("Number", "1")?.parse::<usize>() {
            Ok(number) if (1..=choices.len()).contains(&number) => return Ok(number - 1),
            _ => {}
        }
    }
}

/// Fails unless the answer is yes. A command that calls this has a `--yes`.
pub fn confirm(question: &str) -> Result<()> {
    if !is_interactive() {
        return Err(Failure::new(
            Exit::Usage,
            "there is no terminal to ask on, so nothing was changed; add --yes to go ahead",
        ));
    }
    if agrees(question)? { Ok(()) } else { Err(cancelled()) }
}

pub fn agrees(question: &str) -> Result<bool> {
    output::to_stderr(&format!("{question} [y/N] "));
    Ok(["y", "yes"].contains(&line()?.ok_or_else(cancelled)?.to_lowercase().as_str()))
}

pub fn all() -> Result<String> {
    let mut bytes = Vec::new();
    Blocking(io::stdin()).take(MAX_INPUT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_INPUT_BYTES {
        return Err(Failure::new(Exit::Usage, "stdin holds more than 1 MB; give one key or one fact"));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.trim().to_owned())
}

/// From a hidden prompt on a terminal, or else all of stdin. It may be empty.
pub fn secret(question: &str) -> Result<String> {
    if !is_interactive() {
        return all();
    }
    let masked = rpassword::ConfigBuilder::new().password_feedback_mask('*').build();
    match rpassword::prompt_password_with_config(format!("{question}: "), masked) {
        Ok(secret) => Ok(secret.trim().to_owned()),
        Err(error) if matches!(error.kind(), io::ErrorKind::UnexpectedEof | io::ErrorKind::Interrupted) => {
            Err(cancelled())
        }
        Err(error) => Err(error.into()),
    }
}

pub fn api_key() -> Result<String> {
    let key = secret("API key")?;
    if key.is_empty() {
        return Err(Failure::new(
            Exit::Usage,
            "no key was given; type it at the prompt, or pipe it to stdin",
        ));
    }
    Ok(key)
}
