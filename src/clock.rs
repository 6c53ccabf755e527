//! Wall-clock time, as the epoch milliseconds that OpenCode and the store use.

use std::ops::Range;
use std::time::Duration;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

pub const ALWAYS: Range<i64> = i64::MIN..i64::MAX;

pub fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

/// Milliseconds since the machine started. Its processes agree on it, and setting the date does not move it.
pub fn steady() -> i64 {
    millis(coarsetime::Duration::from_ticks(coarsetime::Instant::now().as_ticks()).into())
}

pub fn millis(duration: Duration) -> i64 {
    i64::try_from(duration.as_millis()).unwrap_or(i64::MAX)
}

/// How long until `time`; zero once it has passed.
pub fn until(time: i64) -> Duration {
    Duration::from_millis(u64::try_from(time.saturating_sub(now())).unwrap_or(0))
}

pub fn rfc3339(time: i64) -> String {
    Timestamp::from_millisecond(time).unwrap_or_default().to_string()
}

pub fn parse(time: &str) -> Option<i64> {
    time.parse::<Timestamp>().ok().map(Timestamp::as_millisecond)
}

/// The day where the user is.
pub fn day(time: i64) -> String {
    Timestamp::from_millisecond(time)
        .unwrap_or_default()
        .to_zoned_datetime(TimeZone::system())
        .date()
        .to_string()
}

/// From the start of the day `since` to the end of the day `until`, where the user is. Each is a date,
/// a time, or such as `30d` for 30 days ago.
pub fn period(since: Option<&str>, until: Option<&str>) -> Result<Range<i64>, &'static str> {
    let bound = |text: &str, days_later: i64| {
        let ago = text.strip_suffix('d').and_then(|days| days.parse::<u16>().ok());
        let today = Timestamp::now().to_zoned_datetime(TimeZone::system()).date();
        let day = ago
            .map_or_else(|| text.parse::<Date>().ok(), |days| today.checked_sub(i64::from(days).days()).ok());
        let start = || {
            Some(
                day?.checked_add(days_later.days())
                    .ok()?
                    .to_zoned_datetime(TimeZone::system())
                    .ok()?
                    .timestamp()
                    .as_millisecond(),
            )
        };
        parse(text).or_else(start).ok_or("a day is written as 2026-01-31, or as 30d for 30 days ago")
    };
    let period = since.map_or(Ok(ALWAYS.start), |text| bound(text.trim(), 0))?
        ..until.map_or(Ok(ALWAYS.end), |text| bound(text.trim(), 1))?;
    if period.is_empty() { Err("the period ends before it begins; swap its two days") } else { Ok(period) }
}

/// From 1, in UTC.
pub fn month(time: i64) -> i8 {
    jiff::tz::Offset::UTC.to_datetime(Timestamp::from_millisecond(time).unwrap_or_default()).month()
}

/// The waits that delivery and recovery are built on.
#[derive(Clone, Copy)]
pub struct Pace {
    /// The longest that a background request may take.
    pub request: Duration,
    /// Honcho commits a write within this long of its connection ending, or never.
    /// Delivering exactly once rests on this, and on nothing else about timing.
    pub settle: Duration,
    pub first_retry: Duration,
    pub last_retry: Duration,
}

impl Pace {
    /// The real waits at a `scale` of 1. Fault simulations shrink them all alike.
    pub fn scaled(scale: f64) -> Self {
        let seconds = |seconds: f64| Duration::from_secs_f64(seconds * scale);
        Self {
            request: seconds(60.0),
            settle: seconds(15.0),
            first_retry: seconds(1.0),
            last_retry: seconds(60.0),
        }
    }

    /// Doubles with each failure. The jitter keeps several processes from retrying in step.
    pub fn backoff(&self, failures: u32) -> Duration {
        let doubled = self.first_retry.saturating_mul(1 << failures.saturating_sub(1).min(16));
        doubled.min(self.last_retry).mul_f64(0.5 + fastrand::f64() / 2.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backoff_grows_to_its_cap() {
        let pace = Pace::scaled(1.0);
        for (failures, most) in [(1, 1), (2, 2), (4, 8), (7, 60), (u32::MAX, 60)] {
            let (wait, most) = (pace.backoff(failures), Duration::from_secs(most));
            assert!(most / 2 <= wait && wait <= most, "{failures}: {wait:?}");
        }
    }
}
