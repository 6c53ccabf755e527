//! Reads a whole collection of conclusions.
//!
//! Honcho sorts them by time alone, and rows that share a time change places from one request to the
//! next, so numbered pages skip some. This asks each time for what is no newer than the last row seen.

use serde_json::json;

use super::wire::{Conclusion, Page, Pair};
use super::{Honcho, HonchoError, PAGE};

/// How far a reading has come. The default is the start.
#[derive(Default)]
pub struct Bookmark {
    time: Option<String>,
    /// The rows of that time that have been read.
    ids: Vec<String>,
}

impl Honcho {
    /// Which of up to a page of `ids` Honcho has.
    pub async fn conclusions_among(&self, ids: &[String]) -> Result<Vec<String>, HonchoError> {
        let filters = json!({ "id": { "in": ids } });
        let page: Page<Conclusion> =
            self.post(&format!("/conclusions/list?size={PAGE}"), json!({ "filters": filters })).await?;
        // Were the filter ignored, an id's absence would say nothing.
        page.items
            .into_iter()
            .map(|found| ids.contains(&found.id).then_some(found.id).ok_or(HonchoError::Failed))
            .collect()
    }

    /// Some conclusions, newest first, and where to go on if there are more.
    pub async fn conclusions_from(
        &self,
        pair: Pair<'_>,
        from: &Bookmark,
    ) -> Result<(Vec<Conclusion>, Option<Bookmark>), HonchoError> {
        let mut filters = Self::collection(pair);
        if let Some(time) = &from.time {
            filters["created_at"] = json!({ "lte": time });
        }
        // Honcho does not document this filter, so it is kept for when read rows would crowd the page.
        if from.ids.len() > PAGE / 2 {
            filters["NOT"] = json!([{ "id": { "in": from.ids } }]);
        }
        let Page::<Conclusion> { mut items, total, .. } =
            self.post(&format!("/conclusions/list?size={PAGE}"), json!({ "filters": filters })).await?;
        let is_last = total <= items.len();
        items.retain(|found| !from.ids.contains(&found.id));
        if is_last {
            return Ok((items, None));
        }
        // A server that ignores the filters would be asked for ever.
        let time = items.last().ok_or(HonchoError::Failed)?.created_at.clone();
        let earlier = from.ids.iter().filter(|_| from.time.as_ref() == Some(&time));
        let here = items.iter().filter(|found| found.created_at == time).map(|found| &found.id);
        let ids = earlier.chain(here).cloned().collect();
        Ok((items, Some(Bookmark { time: Some(time), ids })))
    }
}
