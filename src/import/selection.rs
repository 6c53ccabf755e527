//! The part of history that the user asked for.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::clock;
use crate::identity::{Project, real_path};
use crate::memory::{MemoryError, Result};

const DAY: i64 = 86_400_000;

/// As it was typed. Everything, by default.
#[derive(Deserialize, Default, Clone)]
#[serde(rename_all = "camelCase", default)]
pub struct Selection {
    /// A directory of the one project; `.` is the current one.
    pub project: Option<PathBuf>,
    pub since: Option<String>,
    pub until: Option<String>,
}

impl Selection {
    /// Whole days in UTC, the last one included.
    pub fn period(&self, now: i64) -> Result<Range<i64>> {
        let day = |text: &Option<String>| {
            text.as_deref()
                .map(str::trim)
                .filter(|text| !text.is_empty())
                .map(|text| start_of(text, now))
                .transpose()
        };
        let period =
            day(&self.since)?.unwrap_or(i64::MIN)..day(&self.until)?.map_or(i64::MAX, |start| start + DAY);
        if period.is_empty() {
            return Err(MemoryError::Invalid("the period ends before it begins; swap its two days".into()));
        }
        Ok(period)
    }

    pub fn project(&self, current: &Project) -> Option<Project> {
        self.project.as_ref().map(|directory| {
            if directory == Path::new(".") {
                return current.clone();
            }
            let directory = real_path(&current.directory().join(directory));
            current.locate_other(&directory, &directory)
        })
    }
}

fn start_of(day: &str, now: i64) -> Result<i64> {
    let ago = day
        .strip_suffix('d')
        .and_then(|days| days.parse::<u16>().ok())
        .map(|days| (now / DAY - i64::from(days)) * DAY);
    let dated = || clock::parse(&format!("{day}T00:00:00Z"));
    ago.or_else(dated).ok_or_else(|| {
        MemoryError::Invalid(format!(
            "\"{day}\" is not a day; write it as 2026-01-31, or as 30d for 30 days ago"
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_is_whole_days() {
        for (since, until, expected) in [
            ("", "", Some(i64::MIN..i64::MAX)),
            ("1970-01-02", " 1970-01-02 ", Some(DAY..2 * DAY)),
            ("7d", "", Some(3 * DAY..i64::MAX)),
            ("", "0d", Some(i64::MIN..11 * DAY)),
            ("1970-01-03", "1970-01-02", None),
            ("01/02/1970", "", None),
            ("01-02-26", "", None),
            ("1970-02-30", "", None),
        ] {
            let selection = Selection { project: None, since: Some(since.into()), until: Some(until.into()) };
            assert_eq!(selection.period(10 * DAY + 5).ok(), expected, "{since} to {until}");
        }
    }
}
