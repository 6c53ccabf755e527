//! Reads one file from end to end, and later again only the lines that mattered.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::Value;

use super::lines::{Line, Lines};
use super::log::Log;
use super::{Agent, evidence};
use crate::clock;
use crate::context::secrets::{Known, Novelty};
use crate::redact::Redactor;

/// A file that has shown no agent's record by this line is none of theirs.
const LINES_TO_RECOGNISE: usize = 200;

pub struct File {
    pub path: PathBuf,
    pub agent: Agent,
    /// Its length and the time of its last change.
    stamp: (u64, SystemTime),
    /// While the stamp holds, no other line has to be parsed again.
    needed_lines: Vec<usize>,
}

pub struct Scan {
    pub(super) file: File,
    pub(super) log: Log,
    /// What its tool calls and their output showed. The output itself is not kept.
    pub(super) secrets: Known,
    /// The numbers of the lines that could not be read, from 0.
    pub damaged: Vec<usize>,
}

impl Scan {
    /// `None` if no agent wrote the file.
    pub fn of(path: &Path, redactor: &Redactor) -> io::Result<Option<Self>> {
        let Some(agent) = recognise(path)? else { return Ok(None) };
        let mut file = File { path: path.into(), agent, stamp: stamp(path)?, needed_lines: Vec::new() };
        let (mut secrets, mut needed_lines) = (Known::default(), Vec::new());
        let mut calls = evidence::Calls::default();
        let (log, damaged) = file.read(None, |number, record, is_needed| {
            needed_lines.extend(is_needed.then_some(number));
            evidence::of(agent, record, &mut calls, &mut |evidence| {
                secrets.learn(&[evidence.read(redactor)], Novelty::InHistory);
            });
        })?;
        file.needed_lines = needed_lines;
        Ok(Some(Self { file, log, secrets, damaged }))
    }
}

impl File {
    pub(super) fn read_again(&self) -> io::Result<Log> {
        let only = (stamp(&self.path)? == self.stamp).then_some(&self.needed_lines[..]);
        Ok(self.read(only, |_, _, _| {})?.0)
    }

    /// `each` gets a line's number, its record, and whether the log needs it. Also gives the damaged lines.
    fn read(
        &self,
        only: Option<&[usize]>,
        mut each: impl FnMut(usize, &Value, bool),
    ) -> io::Result<(Log, Vec<usize>)> {
        let changed_at = self.stamp.1.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let (mut log, mut damaged) = (Log::new(clock::millis(changed_at)), Vec::new());
        let (mut lines, mut reader) = (Lines::open(&self.path)?, self.agent.reader());
        for number in 0..only.and_then(<[_]>::last).map_or(usize::MAX, |last| last + 1) {
            if only.is_some_and(|only| only.binary_search(&number).is_err()) {
                lines.skip()?;
                continue;
            }
            match lines.read() {
                Ok(Some(Line::Record(record))) => each(number, &record, reader.take(&record, &mut log)),
                Ok(Some(Line::Nothing)) => {}
                Ok(Some(Line::Damaged)) => damaged.push(number),
                Ok(None) => break,
                // What a compressed file had before it broke off is still good.
                Err(error) if error.raw_os_error().is_none() => {
                    damaged.push(number);
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        reader.finish(&mut log);
        Ok((log, damaged))
    }
}

fn stamp(path: &Path) -> io::Result<(u64, SystemTime)> {
    let metadata = path.metadata()?;
    Ok((metadata.len(), metadata.modified()?))
}

fn recognise(path: &Path) -> io::Result<Option<Agent>> {
    let mut lines = Lines::open(path)?;
    for _ in 0..LINES_TO_RECOGNISE {
        match lines.read()? {
            Some(Line::Record(record)) if let Some(agent) = Agent::that_wrote(&record) => {
                return Ok(Some(agent));
            }
            Some(_) => {}
            None => break,
        }
    }
    Ok(None)
}
