//! The ids by which a person or the model names a row of the store.

use std::fmt;

#[derive(Clone, Copy)]
pub enum LocalId {
    Conclusion(i64),
    Message(i64),
}

impl LocalId {
    pub fn parse(text: &str) -> Option<Self> {
        match text.strip_prefix("local-")?.split_at_checked(1)? {
            ("c", number) => number.parse().ok().map(Self::Conclusion),
            ("m", number) => number.parse().ok().map(Self::Message),
            _ => None,
        }
    }
}

impl fmt::Display for LocalId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Conclusion(id) => write!(f, "local-c{id}"),
            Self::Message(id) => write!(f, "local-m{id}"),
        }
    }
}
