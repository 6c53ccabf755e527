//! Stores what arrives, a transaction at a time. A dry run does the same and takes it back.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use hashlink::LruCache;
use parking_lot::Mutex;
use rusqlite::{Connection, Result};

use super::Transfer;
use super::places::{Place, Places};
use crate::context::ProjectContext;
use crate::context::consent::{self, Use};
use crate::forget::{Screen, TurnTopics};
use crate::identity::ProjectMarks;
use crate::import::selection::Selection;
use crate::memory::archive::{self};
use crate::memory::{self, MemoryError};
use crate::store::StoreError;
use crate::store::rehearsal::rehearsing;
use crate::{clock, index};

/// Live turns wait behind one transaction at most.
pub const PER_TRANSACTION: usize = 100;
const TWINS_REMEMBERED: usize = 10_000;

/// A message or a conclusion, and its id in this destination's Honcho if it is there.
pub type WithCopy<T> = (T, Option<String>);

pub struct Receiver {
    pub context: Arc<ProjectContext>,
    pub is_dry: bool,
    pub(super) is_pull: bool,
    pub(super) places: Places,
    pub(super) period: Range<i64>,
    /// The stored messages that have proved to be twins, each with the key of its own.
    pub(super) twins: Mutex<LruCache<i64, String>>,
}

/// One transaction.
pub struct Batch<'a> {
    pub db: &'a Connection,
    pub destination: i64,
    pub(super) receiver: &'a Receiver,
    pub(super) screen: Arc<Screen>,
    places: HashMap<(Option<ProjectMarks>, String), Place>,
    pub(super) topics: HashMap<String, TurnTopics>,
    pub transferred: Transfer,
}

impl Receiver {
    /// `projects` are those of an export, and `None` for what comes from Honcho.
    pub fn new(
        context: Arc<ProjectContext>,
        projects: Option<&[archive::Project]>,
        selection: &Selection,
        is_dry: bool,
    ) -> memory::Result<Arc<Self>> {
        consent::anywhere(&context.settings, Use::Save).map_err(MemoryError::from)?;
        let places =
            Places::new(&context, projects.unwrap_or_default(), selection.project(&context.project).as_ref());
        Ok(Arc::new(Self {
            context,
            is_dry,
            is_pull: projects.is_none(),
            places,
            twins: Mutex::new(LruCache::new(TWINS_REMEMBERED)),
            period: selection.period(clock::now())?,
        }))
    }

    pub fn is_narrowed(&self) -> bool {
        self.places.is_narrowed() || self.period != (i64::MIN..i64::MAX)
    }

    pub async fn write(
        self: &Arc<Self>,
        work: impl Fn(&mut Batch) -> Result<()> + Send + Sync + 'static,
    ) -> std::result::Result<Transfer, StoreError> {
        let receiver = self.clone();
        let write = self.context.store().write_patiently(move |db| {
            rehearsing(db, receiver.is_dry, || {
                let context = &receiver.context;
                let destination = context.destination.find_or_create(db)?;
                let (places, topics, transferred) = Default::default();
                let mut batch = Batch {
                    db,
                    destination,
                    receiver: &receiver,
                    screen: Screen::load(db)?,
                    places,
                    topics,
                    transferred,
                };
                work(&mut batch)?;
                if !receiver.is_dry {
                    index::update(db)?;
                }
                Ok(batch.transferred)
            })
        });
        write.await
    }
}

impl Batch<'_> {
    pub(super) fn place(&mut self, marks: Option<&ProjectMarks>, session: &str) -> Result<Place> {
        let key = (marks.cloned(), session.to_owned());
        if let Some(place) = self.places.get(&key) {
            return Ok(place.clone());
        }
        let place = self.receiver.places.find_or_create(self.db, &self.receiver.context, marks, session)?;
        Ok(self.places.entry(key).or_insert(place).clone())
    }
}
