//! Follows what the user made of a reply. People refuse, and report failure, in any words at all, so
//! it goes by the shape of the next prompt: a verdict is brief, and sets no new task.

use rusqlite::Result;

use super::candidates::Reader;
use super::corrections::is_brief;
use super::exchange::Round;
use super::question::is_trivial;
use super::quote::Quotes;
use crate::store::passages::{Passage, Side};
use crate::text::{cues, is_question, prose};

/// How far an exchange is followed from the passage that was found.
pub const LONGEST_EXCHANGE: usize = 32;
const MOST_ROUNDS: usize = 3;

pub fn is_acknowledgement(reply: &[Passage]) -> bool {
    matches!(reply, [only] if only.terms.stems.len() <= 1 && only.span.len() < 24)
}

/// The verdicts on `reply` and on the tries after it, beginning with the `reaction` if that is one.
pub fn rounds(
    reader: &Reader,
    quotes: &Quotes,
    reply: &[Passage],
    reaction: Option<&Passage>,
) -> Result<Vec<Round>> {
    let (mut rounds, mut next) = (Vec::<Round>::new(), reaction.cloned());
    while let Some(verdict) = next.filter(|_| rounds.len() < MOST_ROUNDS)
        && is_verdict(quotes, reply, rounds.last(), &verdict)?
    {
        let is_next_prompt = |one: &Passage| one.is_prompt && one.source != verdict.source;
        let ends =
            |found: &[Passage]| found.len() == LONGEST_EXCHANGE || found.last().is_some_and(is_next_prompt);
        let mut reply = reader.beside(&verdict, Side::After, ends)?;
        next = reply.pop_if(|last| is_next_prompt(last));
        reply.retain(|one| !one.is_prompt);
        rounds.push(Round { verdict, reply });
    }
    Ok(rounds)
}

fn is_verdict(quotes: &Quotes, reply: &[Passage], round: Option<&Round>, reaction: &Passage) -> Result<bool> {
    // A question about a reply leaves that reply open.
    let reply = match round {
        Some(round) if !is_question(quotes.of(&round.verdict)?.text()) => &round.reply,
        _ => reply,
    };
    let (Some(first), Some(last)) = (reply.first(), reply.last()) else { return Ok(false) };
    let said = quotes.of(reaction)?;
    if cues::objects(said.text()) {
        return Ok(true);
    }
    if is_acknowledgement(reply) {
        return Ok(false);
    }
    let offers = |passage| quotes.of(passage).map(|quote| cues::offers(quote.text()));
    Ok(said.text().lines().any(prose::is_diagnostic)
        || is_brief(reaction)
            && (cues::is_remark(said.text()) && !is_trivial(said.text()) || offers(last)? || offers(first)?))
}
