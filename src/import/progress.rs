//! How far an import has come, in words.

use std::time::{Duration, Instant};

use indicatif::{HumanCount, HumanDuration};

#[derive(Clone)]
pub struct Progress {
    pub began: Instant,
    pub chats: usize,
    pub chats_read: usize,
    /// The new messages that the dry run counted. `None` in the dry run itself.
    pub expected: Option<usize>,
    pub imported: usize,
    /// Why nothing is moving.
    pub trouble: Option<String>,
}

impl Progress {
    /// What is done, out of how much.
    pub fn fraction(&self) -> (usize, usize) {
        match self.expected {
            Some(expected) if expected > 0 => (self.imported, expected.max(self.imported)),
            _ => (self.chats_read, self.chats),
        }
    }

    pub fn text(&self) -> String {
        self.text_after(self.began.elapsed())
    }

    fn text_after(&self, elapsed: Duration) -> String {
        let (done, total) = self.fraction();
        let noun = if self.expected > Some(0) { "messages" } else { "chats read" };
        let mut parts = vec![format!("{} of {} {noun}", HumanCount(done as u64), HumanCount(total as u64))];
        if let Some(trouble) = &self.trouble {
            parts.push(format!("waiting: {trouble}"));
        } else if done > 0 {
            let (done, left, millis) =
                (done as u64, (total - done) as u64, crate::clock::millis(elapsed).unsigned_abs().max(1));
            parts.push(format!("{} a second", HumanCount((done * 1_000).div_ceil(millis))));
            parts.push(format!("{} left", HumanDuration(Duration::from_millis(left * millis / done))));
        }
        parts.join(", ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn says_the_rate_and_the_time_left() {
        for (expected, imported, trouble, text) in [
            (None, 0, None, "10 of 40 chats read, 1 a second, 30 seconds left"),
            (Some(62_000), 0, None, "0 of 62,000 messages"),
            (Some(62_000), 2_000, None, "2,000 of 62,000 messages, 200 a second, 5 minutes left"),
            (Some(5), 7, None, "7 of 7 messages, 1 a second, 0 seconds left"),
            (Some(9), 7, Some("Honcho is down"), "7 of 9 messages, waiting: Honcho is down"),
        ] {
            let trouble = trouble.map(Into::into);
            let progress =
                Progress { began: Instant::now(), chats: 40, chats_read: 10, expected, imported, trouble };
            assert_eq!(progress.text_after(Duration::from_secs(10)), text);
        }
    }
}
