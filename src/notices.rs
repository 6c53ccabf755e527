//! What the user is told, once each. Every notice is logged too.

use std::collections::HashMap;

use parking_lot::Mutex;

use crate::log::Log;
use crate::redact::{Redacted, Redactor};

#[derive(Clone, Copy)]
pub enum Level {
    Info,
    Warning,
    Error,
}

impl Level {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// A lasting condition. It is announced again only after it has cleared or changed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Topic {
    Config,
    Store,
    Session,
    Skill,
    Model,
    Fault,
    Withholding,
    Marks,
}

pub type Listener = Box<dyn Fn(Level, Redacted) + Send + Sync>;

pub struct Notices {
    listener: Listener,
    log: Log,
    redactor: Mutex<Redactor>,
    standing: Mutex<HashMap<Topic, String>>,
}

impl Notices {
    pub fn new(log: Log, listener: Listener) -> Self {
        Self { listener, log, redactor: Mutex::default(), standing: Mutex::default() }
    }

    pub fn log(&self) -> &Log {
        &self.log
    }

    /// From now on the user's own patterns and credentials are removed as well.
    pub fn redact_with(&self, redactor: Redactor) {
        *self.redactor.lock() = redactor;
    }

    pub fn redact(&self, message: &str) -> Redacted {
        self.redactor.lock().text(&message.replace(char::is_control, " "))
    }

    /// For the log alone.
    pub fn record(&self, message: &str) {
        self.log.write("detail", &self.redact(message));
    }

    pub fn tell(&self, level: Level, message: &str) {
        let message = self.redact(message);
        self.log.write(level.as_str(), &message);
        (self.listener)(level, message);
    }

    pub fn raise(&self, topic: Topic, message: &str) {
        let previous = self.standing.lock().insert(topic, message.to_owned());
        if previous.as_deref() != Some(message) {
            self.tell(Level::Error, message);
        }
    }

    /// Returns whether the topic was standing.
    pub fn clear(&self, topic: Topic) -> bool {
        self.standing.lock().remove(&topic).is_some()
    }
}
