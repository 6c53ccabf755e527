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

#[test]
fn a_private_name_or_number_is_found_however_it_is_spelt() {
    for (passage, again, expected) in [
        ("The client is Zorblax Industries", "ZorblaxClient, newZORBLAX2, zorblaxapi", "█Client, new█2, █"),
        ("The client is Zorblax Industries", "HttpClient for the client", "HttpClient for the client"),
        ("It is for Blue Field", "BlueFieldSync has a FieldSet", "█Sync has a FieldSet"),
        ("We sell to NovaTrek", "Nova Trek and nova-trek", "█ and █"),
        ("Ask Zoë Brandão", "Asked zoe and Brandao", "Asked █ and █"),
        ("the client is zorblax and my boss is odalys", "For Zorblax, cc odalys.", "For █, cc █."),
        ("my boss is mark", "I told Mark to mark it for your boss.", "I told █ to mark it for your boss."),
        ("my wife worries about the mortgages", "No worries: mortgages, wife", "No worries: mortgages, wife"),
        ("my holiday is unpaid", "# Team Holiday Calendar", "# Team Holiday Calendar"),
        (
            "mi jefe quiere vender la empresa a zorblax",
            "La empresa quiere a Zorblax",
            "La empresa quiere a █",
        ),
        ("card 4111 1111 1111 1234", "4111111111111234, 4111-1111-1111-1234", "█, █"),
        ("card 4111111111111234", "It is 4111 1111 1111 1234.", "It is █."),
        ("tel (415) 555-0132", "415-555-0132, +14155550132, 415-555-0199", "█, +█, 415-555-0199"),
        ("tel +44 7700 900123", "Ring 07700900123", "Ring █"),
        ("I get 92k of the $4.2M", "92,000 of 4.2 million, not 92 or 4.2", "█ of █, not 92 or 4.2"),
        ("case AB-7731", "Opened AB7731", "Opened █"),
        ("on 2026-03-14 at 192.168.100.11", "2026-03-15, 192.168.100.12", "2026-03-15, 192.168.100.12"),
    ] {
        assert_eq!(redacted(&said(&format!("<private>{passage}</private>")), again), expected, "{passage}");
    }
}

#[test]
fn a_bare_value_is_secret_when_its_request_names_a_secret() {
    let is_learnt = |arguments, output: &str, value: &str| {
        redacted(&knowing(Evidence::Answer(&arguments, output)), value) != value
    };
    for (command, output, value, expected) in [
        ("printenv DB_PASSWORD", "fig9meadow\n", "fig9meadow", true),
        ("echo $DB_PASSWORD", "marmalade\n", "marmalade", true),
        ("echo \"It is ${SMTP_PASS} now\"", "It is fig9meadow now", "fig9meadow", true),
        ("docker exec db sh -c 'echo $DB_PASSWORD'", "fig9meadow", "fig9meadow", true),
        (
            "kubectl get secret db -o jsonpath='{.data.password}' | base64 -d",
            "fig9meadow",
            "fig9meadow",
            true,
        ),
        ("jq -r .db.password app.json", "\"fig9meadow\"", "fig9meadow", true),
        ("cat /run/secrets/db", "fig9meadow", "fig9meadow", true),
        ("printenv DB_USER DB_PASSWORD", "zorblax\nfig9meadow", "fig9meadow", true),
        ("printenv DB_USER DB_PASSWORD", "zorblax\nfig9meadow", "zorblax", false),
        ("printenv DB_HOST", "fig9meadow", "fig9meadow", false),
        ("printenv DB_PASSWORD || echo nopw4here", "nopw4here", "nopw4here", false),
        ("PGPASSWORD=$DB_PASSWORD psql -tc 'select current_user'", "zorblax", "zorblax", false),
        ("./whoami --password \"$DB_PASSWORD\"", "zorblax", "zorblax", false),
        ("git log -1 --format=%h src/password.ts", "9be44d1", "9be44d1", false),
        ("git branch --list '*password*'", "fix-password-reset", "fix-password-reset", false),
        ("git commit -qm 'Hash the password' && git rev-parse --short HEAD", "4fa9c1e", "4fa9c1e", false),
        ("grep -c password app.log", "1532", "1532", false),
        ("ls /run/secrets/db", "replica2east", "replica2east", false),
    ] {
        assert_eq!(is_learnt(json!({ "command": command }), output, value), expected, "{command}");
    }
    let file = "<content>\n1: fig9meadow\n\n(End of file - total 1 lines)\n</content>";
    assert!(is_learnt(json!({ "filePath": "/app/db_password.txt" }), file, "fig9meadow"));
    assert!(!is_learnt(json!({ "filePath": "/app/password-tool/branch.txt" }), file, "fig9meadow"));
}

#[test]
fn a_secret_in_base64_is_known_decoded() {
    for output in [
        "data:\n  password: ZmlnOW1lYWRvdw==\nkind: Secret",
        "Authorization: Basic YW5uOmZpZzltZWFkb3c=",
        "SECRET=TU9ERT1zdGFuZGFsb25lCkRCX1BBU1NXT1JEPWZpZzltZWFkb3cK",
    ] {
        let known = knowing(Evidence::Output(output));
        assert_eq!(redacted(&known, "ann took fig9meadow, MODE=standalone"), "ann took █, MODE=standalone");
    }
}

#[test]
fn a_password_that_is_also_an_open_name_is_no_secret_elsewhere() {
    for (output, value, is_kept) in [
        ("POSTGRES_USER: shopapp\nPOSTGRES_PASSWORD: shopapp", "shopapp", true),
        ("{\"password\": \"shopapp\", \"database\": \"shopapp\"}", "shopapp", true),
        ("postgres://shopapp:shopapp@db/shop", "shopapp", true),
        ("PGPASSWORD=shopapp psql -U shopapp", "shopapp", true),
        ("image: quay.io/keycloak/keycloak\nADMIN_PASSWORD: keycloak", "keycloak", true),
        ("DB_PASSWORD=marmalade\nSMTP_PASSWORD=marmalade", "marmalade", false),
        ("DB_PASSWORD=marmalade\nOLD=marmalade\n# marmalade\nvalue: marmalade", "marmalade", false),
        ("DB_PASSWORD=marmalade\nPASSWORD_DB=marmalade", "marmalade", false),
        ("DB_PASSWORD=marmalade\nDB_USER=scott/marmalade\ncurl -u ann:marmalade", "marmalade", false),
        ("DB_PASSWORD=marmalade <private>user: marmalade</private>", "marmalade", false),
        ("DB_USER=fig9meadow\nDB_PASSWORD=fig9meadow", "fig9meadow", false),
    ] {
        let (known, again) = (knowing(Evidence::Output(output)), format!("Always run {value} with uv"));
        assert_eq!(redacted(&known, &again) == again, is_kept, "{output}");
        assert_eq!(redacted(&known, &format!("I logged in with `{value}`")), "I logged in with `█`");
    }
}
