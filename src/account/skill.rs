//! Installs the `honcho-memory` skill where OpenCode looks for it.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::config::Environment;

const TEXT: &str = include_str!("../../skills/honcho-memory/SKILL.md");

/// Beside the skill: the hash of what we last wrote, which tells an earlier version from an edited one.
const RECEIPT: &str = ".installed";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Current,
    Missing,
    Different,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    Unchanged,
    Installed,
    Replaced { backup: PathBuf },
}

#[derive(Debug, thiserror::Error)]
#[error("{} cannot be written: {cause}", path.display())]
pub struct SkillError {
    path: PathBuf,
    cause: io::Error,
}

pub fn path(env: &Environment) -> PathBuf {
    env.opencode_config_dir().join("skills").join("honcho-memory").join("SKILL.md")
}

pub fn check(env: &Environment) -> State {
    match fs::read(path(env)) {
        Ok(found) if found == TEXT.as_bytes() => State::Current,
        Err(error) if error.kind() == io::ErrorKind::NotFound => State::Missing,
        _ => State::Different,
    }
}

pub fn install(env: &Environment) -> Result<Outcome, SkillError> {
    let path = path(env);
    install_text(&path, TEXT).map_err(|cause| SkillError { path, cause })
}

fn install_text(path: &Path, text: &str) -> io::Result<Outcome> {
    let receipt = path.with_file_name(RECEIPT);
    let outcome = match fs::read(path) {
        Ok(found) if found == text.as_bytes() => return Ok(Outcome::Unchanged),
        Ok(found) if fs::read_to_string(&receipt).is_ok_and(|ours| ours == hash(&found)) => {
            Outcome::Installed
        }
        Ok(found) => Outcome::Replaced { backup: back_up(path, &found)? },
        Err(error) if error.kind() == io::ErrorKind::NotFound => Outcome::Installed,
        Err(error) => return Err(error),
    };
    draft(path, text.as_bytes())?.persist(path)?;
    fs::write(receipt, hash(text.as_bytes()))?;
    Ok(outcome)
}

fn hash(content: &[u8]) -> String {
    format!("{:x}", Sha256::digest(content))
}

/// Written aside and then renamed, since another OpenCode may be reading the folder.
fn draft(path: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(content)?;
    Ok(file)
}

/// Takes the first free name. The same text is kept once, however often the incumbent puts it back.
fn back_up(path: &Path, content: &[u8]) -> io::Result<PathBuf> {
    let mut backup = path.with_added_extension("bak");
    for next in 2.. {
        match draft(path, content)?.persist_noclobber(&backup) {
            Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => return Err(failure.error),
            Err(_) if !fs::read(&backup).is_ok_and(|kept| kept == content) => {
                backup = path.with_added_extension(format!("bak{next}"));
            }
            _ => break,
        }
    }
    Ok(backup)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn env(home: &Path, variables: &[(&str, &str)]) -> Environment {
        let under_home =
            variables.iter().map(|(name, folder)| ((*name).into(), home.join(folder).display().to_string()));
        Environment::new(under_home.chain([("HOME".into(), home.display().to_string())]).collect())
    }

    #[test]
    fn it_goes_where_opencode_looks() {
        let home = tempfile::tempdir().unwrap();
        for (variables, folder) in [
            (&[][..], ".config/opencode"),
            (&[("XDG_CONFIG_HOME", "xdg")], "xdg/opencode"),
            (&[("XDG_CONFIG_HOME", "xdg"), ("OPENCODE_CONFIG_DIR", "own")], "own"),
        ] {
            let env = env(home.path(), variables);
            assert_eq!(check(&env), State::Missing);
            assert_eq!(install(&env).unwrap(), Outcome::Installed);
            let file = home.path().join(folder).join("skills/honcho-memory/SKILL.md");
            assert_eq!(fs::read_to_string(file).unwrap(), TEXT);
            assert_eq!(check(&env), State::Current);
        }
    }

    #[test]
    fn an_unchanged_file_is_not_touched() {
        let home = tempfile::tempdir().unwrap();
        let env = env(home.path(), &[]);
        install(&env).unwrap();
        fs::File::options()
            .write(true)
            .open(path(&env))
            .unwrap()
            .set_modified(std::time::UNIX_EPOCH)
            .unwrap();
        assert_eq!(install(&env).unwrap(), Outcome::Unchanged);
        assert_eq!(path(&env).metadata().unwrap().modified().unwrap(), std::time::UNIX_EPOCH);
    }

    #[test]
    fn all_but_our_own_earlier_version_is_kept_once() {
        let home = tempfile::tempdir().unwrap();
        let env = env(home.path(), &[]);
        install_text(&path(&env), "our earlier version").unwrap();
        assert_eq!(check(&env), State::Different);
        assert_eq!(install(&env).unwrap(), Outcome::Installed);

        let edited = format!("{TEXT}\nA rule of my own.\n");
        for (found, name) in
            [("theirs", "SKILL.md.bak"), (&edited, "SKILL.md.bak2"), ("theirs", "SKILL.md.bak")]
        {
            fs::write(path(&env), found).unwrap();
            let backup = path(&env).with_file_name(name);
            assert_eq!(install(&env).unwrap(), Outcome::Replaced { backup: backup.clone() });
            assert_eq!(fs::read_to_string(backup).unwrap(), found);
            assert_eq!(check(&env), State::Current);
        }
    }

    #[test]
    fn a_failure_names_the_file() {
        let home = tempfile::tempdir().unwrap();
        fs::write(home.path().join(".config"), "").unwrap();
        assert!(
            install(&env(home.path(), &[])).unwrap_err().to_string().contains("SKILL.md cannot be written")
        );
    }
}
