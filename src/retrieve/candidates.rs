//! Reads from the index the passages that are worth scoring, with their neighbours and vectors.

use fnv::{FnvHashMap, FnvHashSet};
use rusqlite::{Connection, Result};

use super::meaning::Meaning;
use super::postings::WordIndex;
use super::query::Query;
use super::score::{self, CONTEXT, Candidate, Subject};
use crate::embed::Vector;
use crate::index::signs;
use crate::store::passages::{self, Partition, Passage, Side};
use crate::store::vectors;
use crate::text::real;

/// A project's texts all lean one way, which makes any two look alike. This much of their mean is taken off.
const CENTRING: f32 = 0.6;
const SAMPLED_FOR_MEAN: u32 = 48;
/// A few vectors are mostly their own mean.
const UNSEEN_VECTORS: usize = 8;

/// How much is read.
#[derive(Clone, Copy)]
pub struct Effort {
    pub postings: u32,
    /// Passages picked by words, and as many by meaning.
    pub picks: usize,
    /// Passages looked at to find those, since some are not wanted.
    pub tries: usize,
}

impl Effort {
    /// A turn waits for it.
    pub const PROMPT: Self = Self { postings: 3_000, picks: 36, tries: 2_000 };
    /// Facts are short, and have no neighbours.
    pub const FACTS: Self = Self { postings: 1_000, picks: 20, tries: 1_000 };
    /// Someone asked, and may want only a small part of the store.
    pub const SEARCH: Self = Self { postings: 2_000_000, picks: 100, tries: 200_000 };
}

#[derive(Default)]
struct Found {
    picked: FnvHashSet<i64>,
    /// Those and their neighbours, each with whether the one before it is here too.
    passages: FnvHashMap<i64, (Passage, bool)>,
}

/// The part of the index that one search reads.
pub struct Reader<'a> {
    pub db: &'a Connection,
    pub partitions: &'a [Partition],
    pub wanted: &'a dyn Fn(&Passage) -> Result<bool>,
    pub effort: Effort,
    pub postings: WordIndex<'a>,
    /// The model, and what is taken off each of its vectors.
    centre: Option<(i64, Vec<f32>)>,
}

impl<'a> Reader<'a> {
    pub fn new(
        db: &'a Connection,
        partitions: &'a [Partition],
        wanted: &'a dyn Fn(&Passage) -> Result<bool>,
        effort: Effort,
    ) -> Self {
        Self { db, partitions, wanted, effort, postings: WordIndex::new(db, partitions), centre: None }
    }

    pub fn size(&self) -> usize {
        self.partitions.iter().map(|partition| partition.size as usize).sum()
    }

    /// The query as it is scored, and its candidates by chat, in the order said. `meaning` may have to
    /// wait for the model, so all that goes by words comes before it.
    pub fn gather<'m>(
        &mut self,
        query: &Query,
        meaning: impl FnOnce() -> Option<&'m Meaning>,
    ) -> Result<(Subject, Vec<Candidate>)> {
        let matches = self.postings.look_up(&query.words, self.effort.postings)?;
        let (mut found, mut vector) = (Found::default(), None);
        self.add_with_neighbours(&mut found, self.first_wanted(matches.passages, self.effort.picks)?)?;
        if let Some(Meaning { model, vector: asked }) = meaning() {
            let centre = self.centre_of(*model)?;
            let asked = vector.insert(asked.minus(&centre));
            self.centre = Some((*model, centre));
            self.add_with_neighbours(&mut found, self.closest(*model, asked)?)?;
        }
        Ok((Subject::of(query, matches.words, vector, self.size()), self.in_order(found)?))
    }

    pub fn first_wanted(&self, ids: impl IntoIterator<Item = i64>, count: usize) -> Result<Vec<Passage>> {
        let load = |id| match passages::get(self.db, id)? {
            Some(passage) if (self.wanted)(&passage)? => Ok(Some(passage)),
            _ => Ok(None),
        };
        ids.into_iter().take(self.effort.tries).map(load).filter_map(Result::transpose).take(count).collect()
    }

    /// Signs are rough, so several times as many are compared in full. The search widens if too
    /// few of those are wanted.
    fn closest(&self, model: i64, asked: &Vector) -> Result<Vec<Passage>> {
        let mut limit = self.effort.picks * 4;
        loop {
            let nearest = signs::nearest(self.db, model, self.partitions, asked, limit)?;
            let mut compared = Vec::new();
            for &id in &nearest {
                let cosine =
                    vectors::get(self.db, model, id)?.map(|bytes| Vector::from_bytes(&bytes).cosine(asked));
                compared.extend(cosine.map(|cosine| (cosine * score::standing(id), id)));
            }
            compared.sort_by(|a, b| b.0.total_cmp(&a.0));
            let picked = self.first_wanted(compared.into_iter().map(|(_, id)| id), self.effort.picks)?;
            if picked.len() * 2 >= self.effort.picks || nearest.len() < limit || limit * 4 > self.effort.tries
            {
                return Ok(picked);
            }
            limit *= 4;
        }
    }

    /// From an even sample, so that nothing of a deleted passage lingers in a running sum.
    fn centre_of(&self, model: i64) -> Result<Vec<f32>> {
        let (mut sum, mut count) = (Vec::new(), 0);
        if let Some(largest) = self.partitions.iter().max_by_key(|partition| partition.size) {
            let stride = largest.added.div_ceil(SAMPLED_FOR_MEAN);
            for start in (0..largest.added).step_by(stride as usize) {
                let ids = largest.id_at(start)..=largest.id_at(start + stride) - 1;
                if let Some(bytes) = vectors::first(self.db, model, &ids)? {
                    sum.resize(bytes.len(), 0.0);
                    sum.iter_mut()
                        .zip(Vector::from_bytes(&bytes).unit())
                        .for_each(|(sum, value)| *sum += value);
                    count += 1;
                }
            }
        }
        Ok(sum.into_iter().map(|sum| CENTRING * sum / real(count + UNSEEN_VECTORS)).collect())
    }

    pub fn vector(&self, passage: i64) -> Result<Option<Vector>> {
        let Some((model, centre)) = &self.centre else { return Ok(None) };
        Ok(vectors::get(self.db, *model, passage)?.map(|bytes| Vector::from_bytes(&bytes).minus(centre)))
    }

    /// As [`passages::beside`], up to the first that is not wanted.
    pub fn beside(
        &self,
        passage: &Passage,
        side: Side,
        enough: impl FnMut(&[Passage]) -> bool,
    ) -> Result<Vec<Passage>> {
        let mut found = Vec::new();
        if passage.chat.is_some() {
            for other in passages::beside(self.db, passage, side, enough)? {
                if !(self.wanted)(&other)? {
                    break;
                }
                found.push(other);
            }
        }
        Ok(found)
    }

    fn add_with_neighbours(&self, found: &mut Found, picked: Vec<Passage>) -> Result<()> {
        for passage in picked.into_iter().filter(|passage| found.picked.insert(passage.id)) {
            let mut run = self.beside(&passage, Side::Before, |found| found.len() == CONTEXT)?;
            let after = self.beside(&passage, Side::After, |found| found.len() == CONTEXT)?;
            run.reverse();
            for (at, passage) in run.into_iter().chain([passage]).chain(after).enumerate() {
                found.passages.entry(passage.id).or_insert((passage, false)).1 |= at > 0;
            }
        }
        Ok(())
    }

    fn in_order(&self, found: Found) -> Result<Vec<Candidate>> {
        let mut all: Vec<_> = found.passages.into_values().collect();
        all.sort_by(|(a, _), (b, _)| {
            (a.id >> 32, &a.chat, a.said_at, a.source, a.id).cmp(&(
                b.id >> 32,
                &b.chat,
                b.said_at,
                b.source,
                b.id,
            ))
        });
        all.into_iter()
            .map(|(passage, follows)| Ok(Candidate { vector: self.vector(passage.id)?, passage, follows }))
            .collect()
    }
}
