use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use super::examples::{Filled, SEEDS};
use super::marker::MARKER;
use super::{Redacted, Redactor, TOKENIZER_MARKERS, shell};

fn cases(group: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("../../__test__/cases/redaction.json")).unwrap();
    all[group].as_array().unwrap().clone()
}

fn fillings(template: &Value) -> impl Iterator<Item = Filled> {
    (0..SEEDS).map(|seed| Filled::new(template.as_str().unwrap(), seed))
}

#[test]
fn shared_command_cases() {
    let record = |line: &str| shell::record(line, &Redactor::default()).unwrap().into_string();
    for case in cases("secret_commands") {
        let expected = format!("{} (arguments redacted)", case["executable"].as_str().unwrap());
        fillings(&case["command"]).for_each(|filled| assert_eq!(record(&filled.text), expected));
    }
    for case in cases("secret_scripts") {
        fillings(&case)
            .for_each(|filled| assert!(!filled.leaks_into(&record(&filled.text)), "{}", filled.text));
    }
    for case in cases("plain_commands") {
        assert_eq!(record(case.as_str().unwrap()), case);
    }
}

#[test]
fn shared_text_cases() {
    let redactor = Redactor::default();
    for case in cases("secret_text") {
        for filled in fillings(&case["text"]) {
            let output = redactor.text(&filled.text);
            assert!(
                !filled.leaks_into(&output) && output.contains(case["keep"].as_str().unwrap()),
                "{output}"
            );
        }
    }
    for case in cases("plain_text") {
        assert_eq!(redactor.text(case.as_str().unwrap()).as_str(), case);
    }
}

#[test]
fn each_secret_is_counted_once() {
    let text =
        Filled::new("GH_TOKEN=ghp_{{alnum:36}} <private>x</private>pwd=hunter2 pwd=[redacted]", 0).text;
    let (output, count) = Redactor::default().counted(&text);
    assert_eq!((output.as_str(), count), ("GH_TOKEN=[redacted] pwd=[redacted] pwd=[redacted]", 3));
}

#[test]
fn a_named_secret_goes_wherever_it_is_repeated_unless_it_is_a_word() {
    let text = "DB_PASSWORD=kq7-latte9 PGPASSWORD=postgres\n\n\nWhy does postgres refuse kq7-latte9?";
    let expected = "DB_PASSWORD=[redacted] PGPASSWORD=[redacted]\n\n\nWhy does postgres refuse [redacted]?";
    assert_eq!(&*Redactor::default().text(text), expected);
}

#[test]
fn credentials_go_wherever_they_stand_unless_too_short() {
    let redactor = Redactor::new(&[], &["opensesame\n", "x", ""]).unwrap();
    assert_eq!(&*redactor.text("xopensesamex open\0sesame"), "x[redacted]x [redacted]");
}

#[test]
fn findings_are_the_values_and_the_private_passages() {
    let found = Redactor::default()
        .findings("A_TOKEN=\"sword fish\"\nB_PASS=kq7x\n<private>a <private>b</private></private><private>c");
    assert_eq!(found.secrets, ["sword fish", "kq7x"]);
    assert_eq!(found.private_passages, ["a <private>b</private>", "c"]);
}

#[test]
fn findings_in_a_command_are_unquoted() {
    for line in ["mysql -psword'fish' shop", "P=swordfish; mysql -p$P", "sh -c 'echo swordfish | sudo -S id'"]
    {
        let found = Redactor::default().command_findings(line).secrets;
        assert!(found.iter().any(|secret| secret == "swordfish"), "{line}: {found:?}");
    }
    assert!(Redactor::default().command_findings("cargo test auth").secrets.is_empty());
}

#[test]
fn known_secrets_go_from_text_and_commands() {
    struct Tulip;
    impl super::KnownSecrets for Tulip {
        fn find(&self, text: &str) -> super::Spans {
            super::occurrences(text, "tulip").collect()
        }
    }
    let redactor = Redactor::default().with_known(std::sync::Arc::new(Tulip));
    assert_eq!(redactor.text("try tulip now").slice(4..14).as_str(), MARKER);
    assert_eq!(shell::record("make tu'lip'", &redactor).as_deref(), Some("make (arguments redacted)"));
}

#[test]
fn user_patterns_apply_by_line_and_leave_markers_whole() {
    let patterns = [r"^ACME-\d+$", "red", "z*"].map(str::to_owned);
    let redactor = Redactor::new(&patterns, &[]).unwrap();
    assert_eq!(&*redactor.text("a\r\nACME-12\r\nred car"), "a\r\n[redacted]\r\n[redacted] car");
}

#[test]
fn a_bad_pattern_is_named_but_not_quoted() {
    let error = Redactor::new(&["fine".to_owned(), "hunter2(".to_owned()], &[]).err().unwrap();
    insta::assert_snapshot!(error, @"Pattern 2 in redactPatterns is not a valid regular expression: unclosed group. Correct it or remove it.");
}

#[test]
fn tokenizer_markers_are_defused_however_they_come_about() {
    let output = Redactor::default()
        .text("<|endoftext|> <|fim_\0prefix|> <|endof<private></private>prompt|> <|im_end|>");
    assert_eq!(&*output, "< |endoftext|> < |fim_prefix|> < |endofprompt|> <|im_end|>");
}

#[test]
fn splitting_prefers_the_largest_boundary() {
    for (text, limit, expected) in [
        ("one two\n\nsix\nten more", 13, vec!["one two\n\n", "six\nten more"]),
        ("One two six. Ten is more", 18, vec!["One two six. ", "Ten is more"]),
        ("one two three", 9, vec!["one two ", "three"]),
        ("abcdefgh[redacted]", 12, vec!["abcdefgh", "[redacted]"]),
        ("ab👩‍👩‍👧cafe\u{301}", 5, vec!["ab", "👩‍👩‍👧", "cafe\u{301}"]),
        ("", 5, vec![]),
    ] {
        let pieces = Redacted::literal(text).split(limit);
        assert_eq!(pieces.iter().map(Redacted::as_str).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn excerpts() {
    let text = Redacted::literal("one two [redacted]");
    assert_eq!(
        [18, 17, 3, 1, 0].map(|limit| text.excerpt(limit).into_string()),
        ["one two [redacted]", "one two…", "on…", "…", ""]
    );
}

/// Pieces that the rules react to, so that random sequences of them reach deep into the rules.
const FRAGMENTS: &str = "password|token|key|API_KEY|--pass|Authorization|Bearer|Cookie|login|pin|密码|は|пароль|is|to|as|value|\
    hunter2|swordfish|q7RkP2xWm9TzLp4Vb8Nc|5d41402abc4b2a76|5432|sk-|eyJhbGciOiJ9|$2b$|https://|hook|mysql|curl|echo|sudo|\
    sh -c|-p|-u|-S|EOF|<<|<<<|$(|${|$((|-----BEGIN PRIVATE KEY-----|-----END |kind: Secret|data:|<private>|</private>|\
    [redacted]|<|>|</|=|=|:|: | | | | |\n|\n  |\r\n|\\|\\n|\"|\"|'|`|```|“|”|「|(|)|[|]|{|}|,|.|;|&|@|/|#|%|*|-|\0|é|e\u{301}|👩‍👧|\u{a0}";

fn fragments() -> impl Strategy<Value = String> {
    let pieces: Vec<_> = FRAGMENTS.split('|').chain(["|", " | ", "<|endoftext|>"]).collect();
    prop::collection::vec(prop::sample::select(pieces), 0..24).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { cases: 2_000, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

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
        let text = format!("{before}\n{}\n{after}", filled.text);
        prop_assert!(!filled.leaks_into(&Redactor::default().text(&text)));
        prop_assert!(!filled.leaks_into(&shell::record(&text, &Redactor::default()).unwrap_or_default()));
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

/// Prints what the rules flag in a folder of real source and prose, taken as messages of 2,000 characters.
#[test]
#[ignore = "needs a folder in REDACT_CORPUS, and someone to read the output"]
fn survey_a_folder() {
    let folder = std::env::var("REDACT_CORPUS").expect("REDACT_CORPUS names the folder to read");
    let (mut messages, mut altered, mut bytes) = (0, 0, 0);
    for entry in walkdir::WalkDir::new(folder) {
        let path = entry.unwrap().into_path();
        let Ok(content) = std::fs::read_to_string(&path) else { continue };
        bytes += content.len();
        for message in Redacted(content).split(2_000) {
            let spans = Redactor::default().secrets(&message);
            messages += 1;
            altered += usize::from(!spans.is_empty());
            for span in spans {
                let before = &message[message.ceil_char_boundary(span.start.saturating_sub(50))..span.start];
                let secret = Redacted(message[span].to_owned()).excerpt(60);
                println!("{}: {before:?} {:?}", path.file_name().unwrap().display(), secret.as_str());
            }
        }
    }
    assert!(messages > 0, "the folder holds no text");
    println!("{altered} of {messages} messages altered, in {bytes} bytes");
}
