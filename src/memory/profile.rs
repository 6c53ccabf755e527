//! What Honcho holds about the user, read without a model call.

use serde::Serialize;

use super::{Memory, MemoryError, Result, from_store_because};
use crate::context::consent::Use;
use crate::fact::Section;
use crate::forget::{self, Gist};
use crate::index;
use crate::inject::snapshot;
use crate::retrieve::remote;
use crate::store::forgotten;
use crate::text::fold::fold;

#[derive(Serialize)]
pub struct Profile {
    pub card: Vec<String>,
    pub representation: Vec<String>,
    pub summary: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Memory {
    pub async fn profile(&self) -> Result<Profile> {
        let (resolved, _) = self.open(Use::Recall).await?;
        let fetched: Result<_> =
            async { Ok(remote::profile(&self.context, &self.reader()?, &resolved.session).await?) }.await;
        let stored = snapshot::stored(&self.context, &resolved, "").await?;
        let note = fetched.as_ref().err().map(from_store_because);
        let facts = self.context.recheck_all(&[stored.own, fetched.unwrap_or(stored.profile)].concat());
        let list = |sections: &[Section]| {
            let mut seen = std::collections::HashSet::new();
            let texts =
                facts.iter().filter(|fact| sections.contains(&fact.section)).map(|fact| &fact.content);
            texts.filter(|text| seen.insert(fold(text))).map(ToString::to_string).collect()
        };
        let summary = facts.iter().find(|fact| fact.section == Section::Summary);
        Ok(Profile {
            card: list(&[Section::Card]),
            representation: list(&[Section::Pinned, Section::Saved, Section::Profile]),
            summary: summary.map(|fact| fact.content.to_string()),
            note,
        })
    }

    /// Replaces the whole card.
    pub async fn correct_card(&self, lines: &[String]) -> Result<()> {
        let (resolved, screen) = self.open(Use::Save).await?;
        // Redacted together, since a secret or a private passage can span lines.
        let redactor = &self.context.redactor;
        let text = redactor.text(&lines.join("\n"));
        let card: Vec<_> = text
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(|line| redactor.text(line.trim()))
            .collect();
        if card.is_empty() {
            return Err(MemoryError::Invalid(
                "the card would be left empty; give every line that it should have".into(),
            ));
        }
        self.reader()?.set_card(self.context.about_user(), &card).await?;
        // As with a saved fact, a line that is a forgotten fact again ends its forgetting.
        for gist in card.iter().map(|line| Gist::new(line, &screen.names)) {
            let rows = screen.forgotten_as(&gist, resolved.project);
            if !rows.is_empty() {
                let lifted = self.context.store().write(move |db| {
                    rows.iter().try_for_each(|row| forgotten::lift(db, *row))?;
                    forget::write::unhide(db, &gist)?;
                    index::update(db).map(drop)
                });
                lifted.await?;
            }
        }
        Ok(())
    }
}
