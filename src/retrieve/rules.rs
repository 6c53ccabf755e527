//! Orders the standing rules that the user stated in passing, for a snapshot.

use fnv::FnvHashMap;

use crate::store::rules::StatedRule;
use crate::text::real;
use crate::text::terms::Term;

/// Rules with this much of their terms in common are on one subject.
const SAME_SUBJECT: f32 = 0.5;
/// What each later rule on its subject takes off a rule's worth. It may have been replaced, or only added to.
const SUPERSEDED: f32 = 0.25;
/// Between two rules of like worth, the shorter leaves room for another.
const LENGTH_POWER: f32 = 0.5;
/// What a change adds to a rule's strength: whatever else is recalled may still have the old state.
const CHANGE: f32 = 1.0;
/// How fast a rule's worth falls with the number of later rules, which is counted in these steps.
const AGEING: f32 = 0.3;
const AGE_STEP: usize = 50;
/// A term that at most this many rules have is what a change that names it is about.
const FEW: usize = 3;
const RUNS_OF_A_SCRIPT: usize = 3;

/// A bit for each term, so that hundreds of rules can be compared pair by pair.
struct Signature([u64; 4]);

impl Signature {
    fn of(stems: &[Term]) -> Self {
        let mut bits = [0; 4];
        for term in stems {
            bits[term.0 as usize / 64 % 4] |= 1 << (term.0 % 64);
        }
        Self(bits)
    }

    fn shared(&self, other: &Self) -> f32 {
        real(self.0.iter().zip(other.0).map(|(a, b)| (a & b).count_ones() as usize).sum())
    }
}

/// Pairs of a rule and a later change that takes up one of its terms, as "yarn is gone" does "we use yarn".
fn changes(rules: &[StatedRule]) -> Vec<(usize, usize)> {
    let changed = rules.iter().filter(|rule| rule.is_change).flat_map(|rule| &rule.stems);
    let mut having: FnvHashMap<_, _> = changed.map(|term| (term, Vec::new())).collect();
    for (at, rule) in rules.iter().enumerate() {
        for same in rule.stems.chunk_by(Term::eq) {
            having.entry(&same[0]).and_modify(|rules| rules.push(at));
        }
    }
    let mut pairs = Vec::new();
    for few in having.values().filter(|rules| rules.len() <= FEW) {
        for (count, &at) in few.iter().enumerate() {
            pairs.extend(
                few[..count].iter().filter(|&&later| rules[later].is_change).map(|&later| (at, later)),
            );
        }
    }
    pairs
}

/// The messages whose rule stands at the very same place in several others, as in the runs of a script.
/// A rule that is sent along each time needs no remembering.
pub fn templated(rules: &[StatedRule]) -> Vec<i64> {
    let mut alike = FnvHashMap::<_, Vec<i64>>::default();
    for rule in rules {
        alike.entry((&rule.span, &rule.stems)).or_default().push(rule.message);
    }
    alike.into_values().filter(|messages| messages.len() >= RUNS_OF_A_SCRIPT).flatten().collect()
}

/// `rules` are newest first. They come back the most wanted first, and each only once.
pub fn order(rules: Vec<StatedRule>) -> Vec<StatedRule> {
    let signatures: Vec<_> = rules.iter().map(|rule| Signature::of(&rule.stems)).collect();
    let sizes: Vec<_> = signatures.iter().map(|signature| signature.shared(signature).sqrt()).collect();
    let on_subject = |at: usize, later: usize| {
        // A removal has too few terms for a signature to tell.
        rules[later].strength > 0
            && signatures[at].shared(&signatures[later]) > SAME_SUBJECT * sizes[at] * sizes[later]
    };
    let changes = changes(&rules);
    let mut worth = vec![0.0_f32; rules.len()];
    for (at, rule) in rules.iter().enumerate().rev() {
        let mut later: Vec<_> = (0..at).filter(|&later| on_subject(at, later)).collect();
        for &(_, change) in changes.iter().filter(|(changed, _)| *changed == at) {
            if !later.contains(&change) {
                later.push(change);
            }
        }
        let age = 1.0 + AGEING * real(at / AGE_STEP).ln_1p();
        let strength =
            f32::from(rule.strength) + if rule.is_change && rule.strength > 0 { CHANGE } else { 0.0 };
        let own = strength / real(rule.span.len()).powf(LENGTH_POWER) / age;
        worth[at] = worth[at].max(own / (1.0 + SUPERSEDED * real(later.len())));
        // What came later on its subject is at least as wanted, so the older never stands alone.
        for &later in &later {
            worth[later] = worth[later].max(worth[at]);
        }
        if later.iter().any(|&later| rules[later].stems == rule.stems) {
            worth[at] = 0.0;
        }
    }
    let mut ranked: Vec<_> = worth.into_iter().zip(rules).filter(|(worth, _)| *worth > 0.0).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.into_iter().map(|(_, rule)| rule).collect()
}
