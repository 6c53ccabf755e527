//! Chooses what to quote of the exchange around a passage. A question without its answer tells
//! nothing, and a proposal without the "no" that followed misleads.

use crate::store::passages::Passage;
use crate::text::terms;

/// Of a long reply, the part that takes up the prompt's words is likely to be the answer.
const ON_TOPIC: f32 = 2.0;
/// What the next prompt must score to be about the same matter, unless it is a verdict.
const REACTION: f32 = 0.7;

/// A stretch of a chat, in the order said.
pub struct Exchange {
    pub prompt: Vec<Passage>,
    pub reply: Vec<Passage>,
    /// How the next prompt begins.
    pub reaction: Option<Passage>,
    /// What the user made of the reply, and of each further try. The first verdict is the reaction.
    pub rounds: Vec<Round>,
}

pub struct Round {
    pub verdict: Passage,
    pub reply: Vec<Passage>,
}

pub struct Trimmed<'a> {
    /// All of these are given, or none.
    pub needed: Vec<&'a Passage>,
    /// As many as there is room for, the most wanted first.
    pub context: Vec<&'a Passage>,
}

/// The best of them, and among equals the last: a reply ends on its outcome.
fn best<'a>(passages: &'a [Passage], score: &impl Fn(&Passage) -> f32) -> Option<&'a Passage> {
    passages.iter().max_by(|a, b| score(a).total_cmp(&score(b)))
}

impl Exchange {
    /// `hit` is of the prompt or the reply. With `stands_alone` it is a rule or news, and needs no answer.
    pub fn trim<'a>(
        &'a self,
        hit: &'a Passage,
        stands_alone: bool,
        score: impl Fn(&Passage) -> f32,
    ) -> Trimmed<'a> {
        let (mut needed, mut context) = (vec![hit], Vec::new());

        let answer = if hit.is_prompt {
            best(&self.reply, &|reply| {
                score(reply) + ON_TOPIC * terms::likeness(&reply.terms.stems, &hit.terms.stems)
            })
        } else {
            Some(hit)
        };
        if stands_alone {
            context.extend(answer.filter(|_| self.rounds.is_empty()));
        } else {
            needed.extend(answer.into_iter().chain(self.rounds.iter().map(|round| &round.verdict)));
            context.extend(best(&self.prompt, &score));
            for Round { reply, .. } in self.rounds.iter().rev() {
                context.extend(best(reply, &score).into_iter().chain(reply.last()));
            }
            // What follows the best passage is often the code or the fix that it announces.
            let rest =
                self.reply.iter().skip_while(|passage| Some(passage.id) != answer.map(|answer| answer.id));
            context.extend(rest.take(2).chain(self.reply.last()));
            context.extend(self.reaction.iter().filter(|reaction| score(reaction) >= REACTION));
        }
        let mut seen = Vec::new();
        for list in [&mut needed, &mut context] {
            list.retain(|passage| {
                !seen.contains(&passage.id) && {
                    seen.push(passage.id);
                    true
                }
            });
        }
        Trimmed { needed, context }
    }
}
