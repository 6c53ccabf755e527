//! Base64 is judged by what it holds.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::template::Filled;
use crate::redact::Redactor;

const SOURCE: &str =
    "export function total(items) {\n  return items.reduce((sum, it) => sum + it.price, 0);\n}\n";

fn noise(start: &[u8], length: usize) -> String {
    let mut random = fastrand::Rng::with_seed(7);
    let bytes: Vec<u8> =
        start.iter().copied().chain(std::iter::repeat_with(|| random.u8(..))).take(length).collect();
    BASE64_STANDARD.encode(bytes)
}

fn wrapped(run: &str) -> String {
    run.as_bytes().chunks(76).map(|line| str::from_utf8(line).unwrap()).collect::<Vec<_>>().join("\n")
}

#[test]
fn harmless_text_and_files_stay() {
    let source = BASE64_STANDARD.encode(SOURCE.repeat(4));
    let pieces = (0..4).map(|cut| source[cut + 20..source.len() - 9].to_owned());
    for text in pieces.chain([
        format!("//# sourceMappingURL=data:application/json;base64,{source}"),
        wrapped(&source),
        format!("src: url(data:font/woff2;base64,{});", noise(b"wOF2", 300)),
        wrapped(&noise(b"\x89PNG\r\n", 600)),
        format!("const table = \"{}\";", noise(b"", 3_000)),
    ]) {
        assert_eq!(*Redactor::default().text(&text), text);
    }
}

#[test]
fn a_run_that_holds_a_secret_goes_whole() {
    let holding =
        |secret| BASE64_STANDARD.encode(Filled::new(&format!("{SOURCE}{secret}\n{SOURCE}"), 0).text);
    for run in [
        holding("DB_PASSWORD=swordfish"),
        wrapped(&holding("ghp_{{alnum:36}}")),
        BASE64_STANDARD.encode(holding("mysql -pswordfish")),
        BASE64_STANDARD.encode("deploy:swordfish-in-the-sea"),
        // A private key in DER.
        noise(b"\x30\x82\x04", 1_200),
        // The lines of one, without their armour.
        wrapped(&noise(b"", 1_200)),
    ] {
        assert_eq!(
            &*Redactor::default().text(&format!("Look:\n{run}\n\nThanks.")),
            "Look:\n[redacted]\n\nThanks."
        );
    }
}

#[test]
fn a_telling_name_outweighs_the_content() {
    for run in [noise(b"", 3_000), BASE64_STANDARD.encode(SOURCE)] {
        assert_eq!(&*Redactor::default().text(&format!("API_TOKEN={run}")), "API_TOKEN=[redacted]");
    }
}

#[test]
fn a_file_does_not_shelter_the_next_line() {
    let image = noise(b"\x89PNG\r\n", 600);
    let key = Filled::new("AKIA{{upper:16}}", 0).text;
    assert_eq!(*Redactor::default().text(&format!("{image}\n{key}")), format!("{image}\n[redacted]"));
}
