//! What the redactor does besides finding secrets.

use super::template::Filled;
use crate::redact::marker::MARKER;
use crate::redact::slices::Spans;
use crate::redact::{KnownSecrets, Redacted, Redactor, shell};

fn recorded(line: &str) -> Option<String> {
    shell::record(line, &Redactor::default()).map(Redacted::into_string)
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
    impl KnownSecrets for Tulip {
        fn find(&self, text: &str) -> Spans {
            text.match_indices("tulip").map(|(at, word)| at..at + word.len()).collect()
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
        ("ab[redacted]\u{301}", 12, vec!["ab", "[redacted]\u{301}"]),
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

#[test]
fn a_line_that_does_not_parse_keeps_the_executable_or_nothing() {
    assert_eq!(recorded("./run.sh 'swordfish").as_deref(), Some("run.sh (arguments redacted)"));
    assert_eq!(recorded("A='sword fish"), None);
}

#[test]
fn the_users_patterns_and_credentials_count() {
    let redactor = Redactor::new(&["ACME-\\d+".to_owned()], &["opensesame"]).unwrap();
    for line in ["make ACME-12", "make open'sesame'"] {
        assert_eq!(shell::record(line, &redactor).as_deref(), Some("make (arguments redacted)"));
    }
}

#[test]
fn hostile_nesting_fits_a_small_stack() {
    let check_all = || {
        for (open, close) in [
            ("$(", ")"),
            ("\"$(", ")\""),
            ("${a:-", "}"),
            ("$[", "]"),
            ("$\\\n(", ")"),
            ("(", ")"),
            ("sudo ", ""),
            ("eval ", ""),
            ("find -exec ", ""),
        ] {
            for depth in [5, 64, 5_000, 100_000] {
                let line = format!("make; {} mysql -pswordfish {}", open.repeat(depth), close.repeat(depth));
                let output = recorded(&line).unwrap();
                assert!(!output.contains("swordfish"), "{open} {depth}");
            }
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(check_all).unwrap().join().unwrap();
}
