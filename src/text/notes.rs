//! The form of a tool note, and reading one back.

pub const MARK: &str = "[Tool] ";
pub const FAILED: &str = " (failed)";
pub const TO_DO: &str = "To do: ";

pub struct Note<'a> {
    /// Such as `Ran: make` or `Edited: a.rs`.
    pub action: &'a str,
    pub has_failed: bool,
}

impl<'a> Note<'a> {
    pub fn read(text: &'a str) -> Option<Self> {
        let action = text.strip_prefix(MARK)?;
        Some(Self {
            action: action.strip_suffix(FAILED).unwrap_or(action),
            has_failed: action.ends_with(FAILED),
        })
    }

    pub fn command(&self) -> Option<&'a str> {
        self.action.strip_prefix("Ran: ")
    }

    pub fn changed_files(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let changes = self.action.split("; ").filter_map(|change| change.split_once(": "));
        let is_edit = !self.has_failed && self.command().is_none();
        changes
            .filter(move |(verb, _)| is_edit && ["Created", "Edited", "Moved to", "Deleted"].contains(verb))
            .map(|(_, path)| path)
    }
}
