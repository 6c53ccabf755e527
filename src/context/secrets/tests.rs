use std::sync::Arc;

use serde_json::json;

use super::{Evidence, Known, Novelty};
use crate::redact::Redactor;

fn knowing(evidence: Evidence) -> Known {
    let mut known = Known::default();
    known.learn(&[evidence.read(&Redactor::default())], Novelty::JustSaid);
    known
}

fn said(text: &str) -> Known {
    knowing(Evidence::Prompt(text))
}

fn redacted(known: &Known, text: &str) -> String {
    Redactor::default()
        .with_known(Arc::new(known.clone()))
        .text(text)
        .into_string()
        .replace("[redacted]", "█")
}

#[test]
fn a_value_is_found_again_however_it_is_spelt() {
    for (first, again, expected) in [
        ("DB_PASSWORD=plum4harbour", "I went in with `plum4harbour`.", "I went in with `█`."),
        ("DB_PASSWORD=plum4harbour", "./go -xPLUM4HARBOUR prod", "./go -x█ prod"),
        ("DB_PASSWORD=plum4harbour", "Encoded: cGx1bTRoYXJib3VyCg== here", "Encoded: █ here"),
        ("DB_PASSWORD='p@ss w0rd!'", "go ?x=p%40ss%20w0rd%21 p@ss\\ w0rd\\!", "go ?x=█ █"),
        ("postgres://app:kiwi%407tree@db/shop", "It is kiwi@7tree now", "It is █ now"),
        ("DB_PASSWORD=marmalade", "Marmalade worked; marmalades did not", "█ worked; marmalades did not"),
        ("DB_PASSWORD=marmalade", "./go -xmarmalade", "./go -x█"),
        ("API_KEY=Zq81xLm4Tt90bbKw27HsPd63vNc5", "It starts Zq81xLm4Tt90bbKw27…", "It starts █…"),
        ("API_KEY=shop_Zq81xLm4Tt90bbKw27Hs", "Its body is Zq81xLm4Tt90bbKw27Hs", "Its body is █"),
        (
            "Cookie: theme=dark; sessionid=fw1okpyvhqwuei0j",
            "A dark theme for fw1okpyvhqwuei0j",
            "A dark theme for █",
        ),
        (
            "DB_PASSWORD=my-shop-2024-production",
            "my-shop-2024-preview and 4-production",
            "my-shop-2024-preview and 4-production",
        ),
        ("DB_PASSWORD='velvet hammer'", "It starts with Velvet, then `hammer`", "It starts with █, then `█`"),
        ("DB_PASSWORD='walrus window'", "The window shows a walrus", "The window shows a █"),
        ("DB_PASSWORD='walrus window'", "The password ends in `window`", "The password ends in `█`"),
        ("password=test", "The test in `test` passes", "The test in `test` passes"),
        ("password=test", "I logged in with `test`", "I logged in with `█`"),
        ("POSTGRES_PASSWORD=postgres", "Start postgres first", "Start postgres first"),
    ] {
        assert_eq!(redacted(&said(first), again), expected, "{first}");
    }
}

#[test]
fn a_private_passage_is_found_by_its_sentences_names_and_numbers() {
    let known = said(
        "Draft a note for Acme. <private>Odalys is leaving the firm next spring. She earns 95,400 at Acme, \
         under Mr Quennell. Write to o.varga@post.example. 她下个月要去杭州工作</private>",
    );
    for (again, expected) in [
        (
            "As you said, Odalys is leaving the firm next spring, so I kept it short.",
            "As you said, █, so I kept it short.",
        ),
        ("I left out ODALYS, quennell and the 95400.", "I left out █, █ and the █."),
        ("Someone is leaving the\nfirm soon", "Someone █ soon"),
        ("好的，要去杭州的事不提", "好的，█的事不提"),
        (
            "Write the note for Acme. She is next, in spring.",
            "Write the note for Acme. She is next, in spring.",
        ),
    ] {
        assert_eq!(redacted(&known, again), expected);
    }
    assert!(!redacted(&known, "Mail o.varga@post.example").contains("varga"));
    assert_eq!(redacted(&said("Use <private>marmalade</private>"), "Used marmalade."), "Used █.");
}

#[test]
fn output_is_read_without_its_line_numbers_and_at_both_ends() {
    let filler = "nothing to see\n".repeat(100_000);
    let output = format!(
        "1: DB_PASSWORD=plum4harbour\n{filler}9: Tag <private> is Unclosed\nAPI_SECRET=kiwi7lantern\n"
    );
    let known = knowing(Evidence::Output(&output));
    assert_eq!(redacted(&known, "plum4harbour kiwi7lantern Unclosed"), "█ █ Unclosed");
}

#[test]
fn an_unclosed_tag_in_output_counts_unless_it_is_only_mentioned() {
    for (output, expected) in [
        ("<private>\nAsk Odalys.\n\nThen Quennell.", "█ and █"),
        ("Note: <PRIVATE>ask Odalys\n\nThen Quennell.", "█ and Quennell"),
        ("Note: <private why=\"pay\"> Ask Odalys\r\n\r\nThen Quennell.", "█ and Quennell"),
        ("Use `<private>`, says Quennell. <private> ask Odalys</private>", "█ and Quennell"),
        ("<private> tags were added by Odalys", "Odalys and Quennell"),
        ("user: <private>\nAsk Odalys about Key<Private> Or Quennell", "Odalys and Quennell"),
    ] {
        assert_eq!(redacted(&knowing(Evidence::Output(output)), "Odalys and Quennell"), expected, "{output}");
    }
}

#[test]
fn what_history_no_longer_has_is_found_by_its_shape() {
    let prompt = "DB_PASSWORD=plum4harbour <private>The merger closes before winter.</private>";
    let stored = said(prompt).shapes().clone();
    let reply = "Tried plum4harbour and pear5harvest on node22, as the merger closes before winter.";
    let restarted = |history: Evidence| {
        let mut known = Known::default();
        known.expect(&stored);
        assert!(known.is_blind());
        known.learn(&[history.read(&Redactor::default())], Novelty::InHistory);
        assert!(!known.is_blind() && *known.shapes() == stored);
        redacted(&known, reply)
    };
    assert_eq!(restarted(Evidence::Prompt(prompt)), "Tried █ and pear5harvest on node22, as █.");
    let summary = Evidence::Summary("We know that the merger closes before winter");
    assert_eq!(restarted(summary), "Tried █ and █ on node22, as █.");
}

#[test]
fn a_tools_arguments_are_read_as_what_they_are() {
    let arguments =
        json!({ "command": "mysql -pkiwi7lantern shop", "login": { "password": "plum4harbour" } });
    assert_eq!(
        redacted(&knowing(Evidence::Arguments(&arguments)), "kiwi7lantern plum4harbour shop"),
        "█ █ shop"
    );
}
