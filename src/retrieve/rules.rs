//! Orders the standing rules that the user stated in passing, for a snapshot.

use crate::store::rules::StatedRule;
use crate::text::real;
use crate::text::terms::Term;

/// Rules with this much of their terms in common are on one subject.
const SAME_SUBJECT: f32 = 0.5;
/// What each later rule on its subject takes off a rule's worth. It may have been replaced, or only added to.
const SUPERSEDED: f32 = 0.25;
/// Between two rules of like worth, the shorter leaves room for another.
const LENGTH_POWER: f32 = 0.5;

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

/// `rules` are newest first. They come back the most wanted first, and each only once.
pub fn order(rules: Vec<StatedRule>) -> Vec<StatedRule> {
    let signatures: Vec<_> = rules.iter().map(|rule| Signature::of(&rule.stems)).collect();
    let sizes: Vec<_> = signatures.iter().map(|signature| signature.shared(signature).sqrt()).collect();
    let on_subject = |at: usize, later: usize| {
        signatures[at].shared(&signatures[later]) > SAME_SUBJECT * sizes[at] * sizes[later]
    };
    let mut worth = vec![0.0_f32; rules.len()];
    for (at, rule) in rules.iter().enumerate().rev() {
        let later: Vec<_> = (0..at).filter(|&later| on_subject(at, later)).collect();
        let own = f32::from(rule.strength) / real(rule.span.len()).powf(LENGTH_POWER);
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
