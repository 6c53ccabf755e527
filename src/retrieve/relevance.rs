//! Judges the conclusions that Honcho finds nearest to a prompt. It gives no distances, and some are
//! always nearest, so they are scored here as the store's own facts are.

use super::meaning::Meaning;
use super::query::{Query, Word};
use super::score::{self, Subject, WeightedWord};
use crate::context::ProjectContext;
use crate::embed::Vector;
use crate::fact::{MemoryItem, Section};
use crate::store::local_id::LocalId;
use crate::store::passages::Passage;
use crate::store::{StoreError, vectors};
use crate::text::terms::Terms;

/// A little less than the store's facts need, since Honcho's choice is evidence too.
const ENOUGH: f32 = 0.95;
/// Or this cosine. A conclusion is short and in the third person, which keeps it far from any prompt.
const CLOSE: f32 = 0.33;
/// A turn waits while this many are embedded. The rest go by words, until the index has their vectors.
const EMBEDDED_AT_ONCE: usize = 2;

/// `items` are nearest first, and stay so. An answer of Honcho's model is not judged.
pub async fn keep_relevant(
    context: &ProjectContext,
    query: &Query,
    meaning: Option<Meaning>,
    items: Vec<MemoryItem>,
) -> Result<Vec<MemoryItem>, StoreError> {
    if items.iter().all(|item| item.section == Section::Answer) {
        return Ok(items);
    }
    let passages: Vec<_> = items.iter().map(Passage::of_statement).collect();
    let mut vectors = match &meaning {
        Some(meaning) => stored_vectors(context, meaning.model, &items).await?,
        None => vec![None; items.len()],
    };
    let subject = subject(query, meaning.map(|meaning| meaning.vector), &passages);
    if subject.vector.is_some() {
        let is_in_doubt =
            |&at: &usize| vectors[at].is_none() && subject.score_alone(&passages[at], None).total < ENOUGH;
        let in_doubt: Vec<_> = (0..items.len()).filter(is_in_doubt).take(EMBEDDED_AT_ONCE).collect();
        for at in in_doubt {
            vectors[at] = Meaning::of_text(context, &items[at].content).await.map(|meaning| meaning.vector);
        }
    }
    let judged = items.into_iter().zip(passages).zip(vectors).filter_map(|((item, passage), vector)| {
        let score = subject.score_alone(&passage, vector.as_ref());
        let is_close =
            subject.vector.as_ref().zip(vector).is_some_and(|(asked, said)| asked.cosine(&said) >= CLOSE);
        (score.total >= ENOUGH || is_close).then(|| MemoryItem { reason: Some(score.reason()), ..item })
    });
    Ok(judged.collect())
}

async fn stored_vectors(
    context: &ProjectContext,
    model: i64,
    items: &[MemoryItem],
) -> Result<Vec<Option<Vector>>, StoreError> {
    let ids: Vec<_> = items.iter().map(|item| item.origin.as_deref().and_then(LocalId::parse)).collect();
    let read = context.store().read(move |db| {
        let vector = |id| match id {
            Some(LocalId::Conclusion(id)) => {
                Ok(vectors::of_fact(db, model, id)?.map(|bytes| Vector::from_bytes(&bytes)))
            }
            _ => Ok(None),
        };
        ids.iter().copied().map(vector).collect()
    });
    read.await
}

/// The query, with each word weighed by how few of `passages` have it.
fn subject(query: &Query, vector: Option<Vector>, passages: &[Passage]) -> Subject {
    let rarity = |term| {
        let count = passages.iter().filter(|passage| passage.terms.count(term) > 0).count();
        score::rarity(count, passages.len())
    };
    let weigh = |word: &Word| {
        let variants = word.variants.iter().map(|&(term, share)| (term, share * rarity(term)));
        let weight = rarity(word.stem);
        WeightedWord { weight, terms: variants.chain([(word.stem, weight)]).collect() }
    };
    Subject::of(query, query.words.iter().map(weigh).collect(), vector, passages.len())
}

impl Passage {
    /// A statement that is not in the index.
    fn of_statement(item: &MemoryItem) -> Self {
        let (text, said_at) = (&item.content, item.dated.unwrap_or_default());
        Self {
            id: 1,
            source: 0,
            chat: None,
            said_at,
            is_prompt: false,
            span: 0..text.len(),
            terms: Terms::of(text),
        }
    }
}
