//! Chooses the facts that fit. A fact is given whole or not at all.

use std::collections::{BTreeMap, HashSet};

use super::render;
use crate::fact::{MemoryItem, Section};
use crate::retrieve::remote::ending;
use crate::text::estimate_tokens;
use crate::text::fold::fold;

/// The part of a budget, in percent, that a section is served before any other takes the rest.
fn share(section: Section) -> usize {
    match section {
        Section::Card | Section::Prompt | Section::Saved => 20,
        Section::Pinned | Section::Fix => 100,
        Section::Summary | Section::HandOff | Section::Rule => 25,
        Section::Conclusion => 40,
        Section::Answer => 70,
        Section::Profile | Section::Agent | Section::Reply | Section::User | Section::Assistant => 8,
    }
}

/// Drops what the chat was given, and repeats.
pub fn fresh<'a>(
    candidates: Vec<MemoryItem>,
    injected: impl Iterator<Item = &'a MemoryItem>,
) -> Vec<MemoryItem> {
    if candidates.is_empty() {
        return candidates;
    }
    let injected: Vec<_> = injected.collect();
    let mut seen: HashSet<_> = injected.iter().map(|fact| fold(&fact.content)).collect();
    let overlaps = |fact: &MemoryItem| {
        injected.iter().any(|other| match fact.section {
            // Two cuts of it differ, and a newer one mostly repeats it.
            Section::Summary => other.section == Section::Summary,
            _ => is_within(fact, other),
        })
    };
    candidates
        .into_iter()
        .filter(|fact| !fact.content.trim().is_empty() && !overlaps(fact))
        .filter(|fact| seen.insert(fold(&fact.content)))
        .collect()
}

pub fn is_within(excerpt: &MemoryItem, other: &MemoryItem) -> bool {
    excerpt.origin.is_some()
        && other.origin == excerpt.origin
        && fold(&other.content).contains(&fold(excerpt.content.trim_matches('…')))
}

/// Takes facts, the most wanted first, so that their rendered block is within `tokens`.
pub fn fit(candidates: Vec<MemoryItem>, tokens: usize) -> Vec<MemoryItem> {
    let mut left = tokens.saturating_sub(estimate_tokens(&render::fence()));
    let whole = left;
    let mut spent = BTreeMap::<Section, usize>::new();
    let mut taken = vec![false; candidates.len()];
    let costs: Vec<_> = candidates.iter().map(|fact| estimate_tokens(&render::line(fact)) + 1).collect();
    for within_share in [true, false] {
        for ((fact, cost), taken) in
            candidates.iter().zip(&costs).zip(&mut taken).filter(|(_, taken)| !**taken)
        {
            let spent = spent.entry(fact.section).or_default();
            let cost =
                cost + if *spent == 0 { estimate_tokens(render::heading(fact.section)) + 1 } else { 0 };
            if cost <= left && (!within_share || (*spent + cost) * 100 <= whole * share(fact.section)) {
                (*taken, *spent, left) = (true, *spent + cost, left - cost);
            }
        }
    }
    candidates.into_iter().zip(taken).filter_map(|(fact, taken)| taken.then_some(fact)).collect()
}

/// Prose is one fact however long it is, so it is shortened to its section's share beforehand.
pub fn shorten_prose(facts: &mut [MemoryItem], tokens: usize) {
    for fact in facts.iter_mut().filter(|fact| fact.section.is_prose()) {
        let inside = tokens.saturating_sub(estimate_tokens(&render::fence()));
        let room = (inside * share(fact.section) / 100).saturating_sub(24);
        let (chars, cost) = (fact.content.chars().count(), estimate_tokens(&fact.content));
        if cost > room {
            // A summary runs from old to new.
            let cut = |length| {
                if fact.section == Section::Summary {
                    ending(&fact.content, length)
                } else {
                    fact.content.excerpt(length)
                }
            };
            let mut length = chars * room / cost;
            while length > 0 && estimate_tokens(&cut(length)) > room {
                length = length * 9 / 10;
            }
            fact.content = cut(length);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::redact::Redactor;

    fn facts() -> impl Strategy<Value = Vec<MemoryItem>> {
        let sections = [Section::Card, Section::Profile, Section::Summary, Section::Prompt, Section::Answer];
        let fact = (prop::sample::select(sections.to_vec()), "[a-z <\n茶😀]{1,300}", any::<Option<u32>>());
        prop::collection::vec(fact, 0..30).prop_map(|facts| {
            let fact = |(section, text, dated): (_, String, Option<u32>)| MemoryItem {
                dated: dated.map(i64::from),
                ..MemoryItem::new(section, Redactor::default().text(&text))
            };
            facts.into_iter().map(fact).collect()
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_block_never_overflows_and_cuts_no_fact(facts in facts(), tokens in 0..1_500_usize) {
            let chosen = fit(facts.clone(), tokens);
            prop_assert!(estimate_tokens(&render::block(&chosen).unwrap_or_default()) <= tokens);
            prop_assert!(chosen.iter().all(|fact| facts.iter().any(|offered| offered.content == fact.content)));
        }

        #[test]
        fn with_room_for_all_nothing_is_left_out(facts in facts()) {
            prop_assert_eq!(fit(facts.clone(), 20_000).len(), facts.len());
        }
    }
}
