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
