//! What holds for any input.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

use super::corpus::Batch;
use super::template::Filled;
use crate::redact::marker::MARKER;
use crate::redact::redactor::TOKENIZER_MARKERS;
use crate::redact::search::Search;
use crate::redact::{Redacted, Redactor, shell};

/// Pieces that the finders react to, so that random sequences of them reach deep into the finders.
const FRAGMENTS: &str = "password|token|key|API_KEY|--pass|Authorization|Bearer|Cookie|login|pin|密码|は|пароль|is|to|as|value|\
    hunter2|swordfish|q7RkP2xWm9TzLp4Vb8Nc|5d41402abc4b2a76|5432|sk-|eyJhbGciOiJ9|$2b$|https://|hook|mysql|curl|echo|sudo|\
    sh -c|-p|-u|-S|EOF|<<|<<<|$(|${|$((|-----BEGIN PRIVATE KEY-----|-----END |kind: Secret|data:|<private>|</private>|\
    [redacted]|<|>|</|=|=|:|: | | | | |\n|\n  |\r\n|\\|\\n|\"|\"|'|`|```|“|”|「|(|)|[|]|{|}|,|.|;|&|@|/|#|%|*|-|\0|é|e\u{301}|👩‍👧|\u{a0}";

static EXAMPLES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let texts = Batch::all()
        .into_iter()
        .flat_map(|batch| batch.secrets.into_values().chain(batch.harmless.into_values()));
    let mut examples: Vec<_> = texts.flatten().map(|template| Filled::new(&template, 0).text).collect();
    examples.sort_unstable();
    examples
});

fn fragments() -> impl Strategy<Value = String> {
    let pieces: Vec<_> = FRAGMENTS.split('|').chain(["|", " | ", "<|endoftext|>"]).collect();
    prop::collection::vec(prop::sample::select(pieces), 0..24).prop_map(|pieces| pieces.concat())
}

/// Seeded and quick, unless `REDACT_FUZZ_CASES` asks for a longer run on fresh inputs.
fn config() -> Config {
    let fuzzed = std::env::var("REDACT_FUZZ_CASES").ok().map(|cases| cases.parse().unwrap());
    let rng_seed = if fuzzed.is_some() { RngSeed::Random } else { RngSeed::Fixed(3) };
    Config { cases: fuzzed.unwrap_or(2_000), rng_seed, failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn redaction_is_idempotent_and_fit_for_honcho(text in prop_oneof![9 => fragments(), 1 => any::<String>()]) {
        let once = Redactor::default().text(&text);
        prop_assert_eq!(Redactor::default().counted(&once), (once.clone(), 0));
        prop_assert!(!once.contains('\0') && !TOKENIZER_MARKERS.iter().any(|marker| once.contains(marker)));
    }

    #[test]
    fn a_planted_secret_never_survives(
        before in fragments(),
        template in prop::sample::select(vec![
            "ghp_{{alnum:36}}",
            "DB_PASSWORD={{alnum:12}}",
            "\"apiKey\": \"{{hex:20}}\"",
            "redis://app:{{alnum:12}}@cache",
            "mysql -p{{alnum:12}}",
        ]),
        after in fragments(),
        seed in 0..1_000_u64,
    ) {
        let filled = Filled::new(template, seed);
        // Without the space, a final backslash would join the lines and rename the program.
        let text = format!("{before} \n{}\n{after}", filled.text);
        prop_assert!(!filled.leaks_into(&Redactor::default().text(&text)));
        prop_assert!(!filled.leaks_into(&shell::record(&text, &Redactor::default()).unwrap_or_default()));
    }

    /// Splices two examples of the corpus, which reaches what short fragments do not.
    #[test]
    fn spliced_examples_settle(first: Index, second: Index, cuts: [Index; 2], glue in fragments()) {
        let (first, second) = (first.get(&EXAMPLES), second.get(&EXAMPLES));
        let start = &first[..first.floor_char_boundary(cuts[0].index(first.len() + 1))];
        let end = &second[second.floor_char_boundary(cuts[1].index(second.len()))..];
        for text in [format!("{start}{end}"), format!("{start}{glue}{end}")] {
            let once = Redactor::default().text(&text);
            prop_assert_eq!(Redactor::default().text(&once), once);
            let found = Redactor::default().command_findings(&text);
            prop_assert!(found.secrets.iter().all(|secret| !secret.is_empty()));
        }
    }

    #[test]
    fn the_search_finds_what_a_plain_scan_does(wanted in prop::collection::btree_set("[a-cq1é ]{2,5}", 1..20), text in "[a-cA-Cq1é ]{0,40}") {
        let mut found = Vec::new();
        Search::new(wanted.iter().cloned().zip(0..)).each(&text, |span, index| found.push((span.start, index)));
        let lowercase = text.to_ascii_lowercase();
        let expected: Vec<(usize, usize)> = (lowercase.char_indices())
            .flat_map(|(at, _)| wanted.iter().enumerate().map(move |(index, it)| (at, index, it)))
            .filter_map(|(at, index, it)| lowercase[at..].starts_with(it).then_some((at, index)))
            .collect();
        prop_assert_eq!(found, expected);
    }

    #[test]
    fn pieces_fit_and_add_up(text in fragments(), limit in 1..40_usize) {
        let text = Redactor::default().text(&text);
        let pieces = text.split(limit);
        prop_assert!(pieces.iter().all(|piece| (1..=limit).contains(&piece.chars().count())));
        prop_assert_eq!(&Redacted::join(&pieces, ""), &text);
        prop_assert!(text.excerpt(limit).chars().count() <= limit);
        if limit > MARKER.len() {
            let whole_markers: usize = pieces.iter().map(|piece| piece.matches(MARKER).count()).sum();
            prop_assert_eq!(whole_markers, text.matches(MARKER).count());
        }
    }
}
