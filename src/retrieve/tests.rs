//! Scoring and trimming, on candidates that are written out.

use super::exchange::{Exchange, Round};
use super::rules;
use super::score::{Candidate, Score, Subject, WeightedWord, ranking, rarity};
use crate::embed::Vector;
use crate::store::passages::Passage;
use crate::store::rules::StatedRule;
use crate::text::cues;
use crate::text::terms::Terms;

/// A line is a chat's letter, `>` for a prompt or `<` for a reply, and the text.
fn passages(lines: &[&str]) -> Vec<Passage> {
    let passage = |(line, at): (&&str, i64)| {
        let (is_prompt, text) = (&line[1..2] == ">", &line[2..]);
        Passage {
            id: at << 1 | i64::from(is_prompt && cues::has_statement(text)),
            source: at,
            chat: Some(line[..1].to_owned()),
            said_at: at,
            is_prompt,
            span: 0..text.len(),
            terms: Terms::of(text),
        }
    };
    lines.iter().zip(0..).map(passage).collect()
}

fn candidates(lines: &[&str]) -> Vec<Candidate> {
    let follows = |at: usize| at > 0 && lines[at - 1][..1] == lines[at][..1];
    let candidate = |(at, passage)| Candidate { passage, vector: None, follows: follows(at) };
    passages(lines).into_iter().enumerate().map(candidate).collect()
}

fn subject(query: &str, candidates: &[Candidate], among: usize) -> Subject {
    let weigh = |term| {
        let weight = rarity(candidates.iter().filter(|one| one.passage.terms.count(term) > 0).count(), among);
        WeightedWord { weight, terms: vec![(term, weight)] }
    };
    let words = Terms::of(query).stems.into_iter().map(weigh).collect();
    Subject { words, among, ..Subject::default() }
}

fn scores(query: &str, lines: &[&str]) -> (Vec<Score>, Vec<usize>) {
    let candidates = candidates(lines);
    let scores = subject(query, &candidates, 1_000).score_all(&candidates);
    let order = ranking(&candidates, &scores);
    (scores, order)
}

#[test]
fn the_best_passage_is_the_one_that_a_reader_would_pick() {
    for (why, query, lines, expected) in [
        (
            "more words",
            "queue retry limit",
            &["a<The queue has a retry limit", "b<The queue has a name"][..],
            Some(0),
        ),
        (
            "told over asked",
            "queue port",
            &["a>The queue port is fixed", "b>Is the queue port fixed?"],
            Some(0),
        ),
        (
            "newer among equals",
            "queue port",
            &["a>The queue port is 7000", "b>The queue port is 7100"],
            Some(1),
        ),
        (
            "words next to it",
            "nightly export timeout",
            &["a>Why is the nightly export slow?", "a<The timeout was low", "b<The timeout was high"],
            Some(0),
        ),
        (
            "one word by chance",
            "draw a binary tree diagram",
            &["a<The tree outside my window fell down"],
            None,
        ),
        ("nothing in common", "write a haiku", &["a>The queue port is 7000"], None),
    ] {
        let (scores, order) = scores(query, lines);
        assert_eq!(Some(order[0]).filter(|&best| scores[best].total >= 1.0), expected, "{why}: {scores:?}");
    }
}

#[test]
fn a_reply_gains_from_its_prompt_and_not_from_another_chat() {
    let (scores, _) =
        scores("export timeout", &["a>Why is the export slow?", "a<A low timeout", "b<A low timeout"]);
    assert!(scores[1].own > 1.5 * scores[2].own, "{scores:?}");
}

#[test]
fn a_larger_store_asks_for_more() {
    let candidates = candidates(&["a<The invoice template lives with the mailer and its many fixtures"]);
    let total = |among| {
        subject("invoice template colours, margins, fonts", &candidates, among).score_all(&candidates)[0]
            .total
    };
    assert!(total(1_000) >= 1.0 && total(100_000) < 1.0, "{} {}", total(1_000), total(100_000));
}

#[test]
fn meaning_finds_what_words_cannot_and_a_passage_without_a_vector_goes_by_words() {
    let mut candidates =
        candidates(&["a>Baskets are kept two weeks", "b>Parcels go by rail", "c>Cart expiry is a setting"]);
    candidates[0].vector = Some(Vector::new(&[0.7, 0.7]));
    candidates[1].vector = Some(Vector::new(&[0.1, 1.0]));
    let subject =
        Subject { vector: Some(Vector::new(&[1.0, 0.0])), ..subject("cart expiry", &candidates, 1_000) };
    let relevant: Vec<_> = subject.score_all(&candidates).iter().map(|score| score.total >= 1.0).collect();
    assert_eq!(relevant, [true, false, true]);
}

#[test]
fn the_agent_repeating_the_user_is_an_echo_and_news_is_not() {
    let (scores, _) = scores(
        "staging database port",
        &[
            "a>The staging database listens on port 5433",
            "b<The staging database listens on port 5433.",
            "c<Port 5433 of the staging database was blocked by a firewall rule, which I removed",
            "d>The staging database listens on port 6100",
        ],
    );
    assert_eq!(scores.iter().map(|score| score.is_echo).collect::<Vec<_>>(), [false, true, false, false]);
}

#[test]
fn an_exchange_keeps_what_its_hit_would_mislead_without() {
    let all = passages(&[
        "a>ask",
        "a<preamble",
        "a<proposal",
        "a<code",
        "a<more",
        "a<outcome",
        "a>no",
        "a<second try",
    ]);
    for (hit, objects, stands_alone, needed, context) in [
        (2, true, false, &[2, 6][..], &[0, 7, 3, 5][..]),
        (0, true, false, &[0, 2, 6], &[7, 3, 5]),
        (2, false, false, &[2], &[0, 3, 5]),
        (0, false, true, &[0], &[2]),
    ] {
        let exchange = Exchange {
            prompt: all[..1].to_vec(),
            reply: all[1..6].to_vec(),
            reaction: Some(all[6].clone()),
            rounds: Vec::from_iter(
                objects.then(|| Round { verdict: all[6].clone(), reply: all[7..].to_vec() }),
            ),
        };
        let trimmed = exchange.trim(&all[hit], stands_alone, |passage| f32::from(passage.source == 2));
        let sources =
            |passages: Vec<&Passage>| passages.iter().map(|passage| passage.source).collect::<Vec<_>>();
        assert_eq!((&*sources(trimmed.needed), &*sources(trimmed.context)), (needed, context));
    }
}

#[test]
fn two_words_in_a_long_passage_are_too_little_to_speak_up() {
    let long = "a<The nightly crew met the export team over lunch, talked about football, weather, holidays, \
        gardens, bicycles, recipes, novels, concerts, museums, trains, beaches and mountains, then walked home \
        past the harbour, the cathedral, the market, the library and the stadium";
    let confidence = |query, line| scores(query, &[line]).0[0].confidence();
    let query =
        "why does the nightly export hang after midnight on the primary replica during backup rotation";
    assert!(confidence(query, long) < 1.0, "{}", confidence(query, long));
    assert!(confidence(query, "a<The nightly export locks the orders table for about ten minutes") >= 1.0);
    assert!(confidence("nightly export crew lunch", long) >= 1.0);
}

#[test]
fn a_follow_up_prefers_the_subject_before_it_and_needs_its_own_word() {
    let lines = ["a>The ledger has port 7420", "b>The relay has port 7421", "c>The ledger has tests"];
    let candidates = candidates(&lines);
    let mut follow_up = Subject { borrowed: 1, ..subject("port", &candidates, 1_000) };
    follow_up.words.extend(subject("ledger", &candidates, 1_000).words);
    let scores = follow_up.score_all(&candidates);
    assert!(scores[0].total > scores[1].total && scores[2].total == 0.0, "{scores:?}");
}

#[test]
fn a_change_comes_before_the_rule_that_it_names() {
    let newest_first = [
        ("Grunt is retired, and the whole asset pipeline moved to Vite", 2),
        ("We always build with Grunt", 5),
    ];
    assert_eq!(ordered(&newest_first), [0, 1]);
}

#[test]
fn a_later_rule_on_a_subject_comes_first_and_a_repeat_comes_once() {
    let newest_first = [
        ("Always be kind", 3),
        ("Test names should end in spec, whatever the folder", 3),
        ("Never push to main", 4),
        ("Test names end in _test", 5),
        ("Never push to main", 4),
    ];
    assert_eq!(ordered(&newest_first), [1, 2, 3, 0]);
}

/// The places in `newest_first` of the rules, as a snapshot wants them.
fn ordered(newest_first: &[(&str, u8)]) -> Vec<i64> {
    let rule = |(&(text, strength), message)| StatedRule {
        message,
        span: 0..40,
        strength,
        is_change: cues::reports_change(text),
        stems: Terms::of(text).stems,
    };
    rules::order(newest_first.iter().zip(0..).map(rule).collect()).iter().map(|rule| rule.message).collect()
}
