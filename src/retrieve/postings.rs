//! Picks candidates by words, and learns how rare each word is. The work is bounded, so that a
//! search costs about the same however large the store is.

use std::cell::RefCell;
use std::collections::hash_map::Entry;

use fnv::FnvHashMap;
use rusqlite::{Connection, Result};

use super::query::Word;
use super::score::{self, WeightedWord};
use crate::store::passages::{self, Partition};
use crate::text::terms::Term;

/// Of each term, this many are read at first. How far back they reach tells how common it is.
const SAMPLE: u32 = 64;
const MOST_VARIANTS: usize = 64;

/// One term's passages, as far as they have been read.
#[derive(Clone)]
struct Postings {
    word: usize,
    term: Term,
    /// How much of a match for its word it is.
    share: f32,
    ids: Vec<i64>,
    /// Each partition that has more, with the id at which reading stopped.
    unread: Vec<(Partition, i64)>,
    /// An estimate while some are unread.
    count: usize,
}

impl Postings {
    fn sample(db: &Connection, partitions: &[Partition], term: Term) -> Result<Self> {
        let mut postings = Self { word: 0, term, share: 1.0, ids: Vec::new(), unread: Vec::new(), count: 0 };
        for partition in partitions {
            let ids = passages::postings(db, &[term], partition.ids(), SAMPLE)?;
            postings.count += ids.len();
            if let Some(&last) = ids.get(SAMPLE as usize - 1) {
                let covered = partition.added - passages::ordinal(last);
                postings.count +=
                    ids.len() * partition.size.saturating_sub(covered) as usize / covered as usize;
                postings.unread.push((*partition, last));
            }
            postings.ids.extend(ids);
        }
        Ok(postings)
    }

    fn read_on(&mut self, db: &Connection, budget: &mut u32) -> Result<()> {
        for (partition, last) in std::mem::take(&mut self.unread) {
            let ids = passages::postings(db, &[self.term], *partition.ids().start()..=last - 1, *budget)?;
            *budget -= u32::try_from(ids.len()).unwrap_or(*budget);
            if *budget == 0 {
                self.unread.push((partition, *ids.last().unwrap_or(&last)));
            }
            self.ids.extend(ids);
        }
        self.count = if self.unread.is_empty() { self.ids.len() } else { self.count.max(self.ids.len()) };
        Ok(())
    }
}

pub struct Matches {
    pub words: Vec<WeightedWord>,
    /// The passages that hold any, likeliest and newest first.
    pub passages: Vec<i64>,
}

/// The terms of some partitions. Hits share words with their query, so each term is sampled once.
pub struct WordIndex<'a> {
    db: &'a Connection,
    partitions: &'a [Partition],
    samples: RefCell<FnvHashMap<Term, Postings>>,
}

impl<'a> WordIndex<'a> {
    pub fn new(db: &'a Connection, partitions: &'a [Partition]) -> Self {
        Self { db, partitions, samples: RefCell::default() }
    }

    fn sample(&self, word: usize, (term, share): (Term, f32)) -> Result<Postings> {
        let sample = match self.samples.borrow_mut().entry(term) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new.insert(Postings::sample(self.db, self.partitions, term)?).clone(),
        };
        Ok(Postings { word, share, ..sample })
    }

    /// Beyond each term's sample, it reads `budget` postings, those of the rarest terms. With none, the samples are all.
    pub fn look_up(&self, words: &[Word], mut budget: u32) -> Result<Matches> {
        let Self { db, partitions, .. } = *self;
        let stems = words.iter().enumerate().map(|(at, word)| (at, (word.stem, 1.0)));
        let variants =
            words.iter().enumerate().flat_map(|(at, word)| word.variants.iter().map(move |&one| (at, one)));
        let variants =
            variants.take(if partitions.iter().any(|one| one.has_variants) { MOST_VARIANTS } else { 0 });
        let sampled = stems.chain(variants).map(|(word, term)| self.sample(word, term));
        let mut lists = sampled.collect::<Result<Vec<_>>>()?;
        let is_thorough = budget > 0;
        let mut rarest: Vec<_> = lists.iter_mut().filter(|list| !list.unread.is_empty()).collect();
        rarest.sort_by_key(|list| list.count);
        for list in rarest {
            if list.count - list.ids.len() <= budget as usize {
                list.read_on(db, &mut budget)?;
            }
        }

        let size = partitions.iter().map(|partition| partition.size as usize).sum();
        let weight = |list: &Postings| list.share * score::rarity(list.count, size);
        let mut weighted: Vec<_> = lists[..words.len()]
            .iter()
            .map(|stem| WeightedWord { weight: weight(stem), terms: Vec::new() })
            .collect();
        let mut sums = FnvHashMap::<i64, (f32, u64)>::default();
        let mut credit = |id: i64, word: usize, weight: f32| {
            let (sum, words) = sums.entry(id).or_default();
            *sum += if *words & 1 << word == 0 { weight } else { 0.0 };
            *words |= 1 << word;
        };
        // A word counts once, for its best term.
        lists.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        for list in &lists {
            let weight = weight(list);
            weighted[list.word].terms.push((list.term, weight));
            list.ids.iter().for_each(|&id| credit(id, list.word, weight));
        }
        // An old passage that holds several common terms is past the end of what was read of each.
        let common: Vec<_> = lists
            .iter()
            .filter(|list| !list.unread.is_empty() && list.term == words[list.word].stem)
            .collect();
        for together in (2..=4).filter_map(|count| common.get(..count)).filter(|_| is_thorough) {
            let terms: Vec<_> = together.iter().map(|list| list.term).collect();
            let mut is_complete = true;
            for partition in partitions {
                let ids = passages::postings(db, &terms, partition.ids(), SAMPLE)?;
                is_complete &= ids.len() < SAMPLE as usize;
                for list in together {
                    let weight = weight(list);
                    for &id in &ids {
                        credit(id, list.word, weight);
                    }
                }
            }
            if is_complete {
                break;
            }
        }

        let mut ranked: Vec<_> =
            sums.into_iter().map(|(id, (sum, _))| (sum * score::standing(id), id)).collect();
        ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
        Ok(Matches { words: weighted, passages: ranked.into_iter().map(|(_, id)| id).collect() })
    }
}
