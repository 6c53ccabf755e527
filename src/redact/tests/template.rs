//! Fills in the examples of the corpus and the tables.
//!
//! `{{alnum:12}}` is a secret of fresh random characters, so that nothing in the source looks like a
//! live token. `⟦swordfish⟧` is a secret spelled out.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Each example is filled in this many times.
pub const SEEDS: u64 = 25;

static SLOT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{\{(\w+):(\d+)\}\}|⟦([^⟧]*)⟧").unwrap());

pub struct Filled {
    pub text: String,
    secrets: Vec<String>,
}

impl Filled {
    pub fn new(template: &str, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(template.bytes().map(u64::from).sum::<u64>() << 20 | seed);
        let mut secrets = Vec::new();
        let text = SLOT.replace_all(template, |slot: &Captures| {
            let secret = if let Some(spelled) = slot.get(3) {
                spelled.as_str().to_owned()
            } else {
                let alphabet = alphabet(&slot[1]);
                (0..slot[2].parse().unwrap()).map(|_| alphabet[random.usize(..alphabet.len())]).collect()
            };
            secrets.push(secret.clone());
            secret
        });
        Self { text: text.into_owned(), secrets }
    }

    /// Whether a secret, or any eight characters of one, is in `output`.
    pub fn leaks_into(&self, output: &str) -> bool {
        self.secrets.iter().any(|secret| {
            let characters: Vec<char> = secret.chars().collect();
            characters.windows(characters.len().min(8)).any(|part| output.contains(&String::from_iter(part)))
        })
    }
}

fn alphabet(kind: &str) -> Vec<char> {
    let (small, capital, digits) = ('a'..='z', 'A'..='Z', '0'..='9');
    match kind {
        "digits" => digits.collect(),
        "hex" => digits.chain('a'..='f').collect(),
        "upper" => digits.chain(capital).collect(),
        "lower" => digits.chain(small).collect(),
        "base32" => capital.chain('2'..='7').collect(),
        "letters" => small.chain(capital).collect(),
        "alnum" => digits.chain(small).chain(capital).collect(),
        "b64" => [alphabet("alnum"), vec!['+', '/']].concat(),
        "url" => [alphabet("alnum"), vec!['-', '_']].concat(),
        _ => panic!("no alphabet is called {kind}"),
    }
}

#[track_caller]
pub fn assert_none(faults: impl Iterator<Item = String>) {
    let faults: Vec<_> = faults.collect();
    assert!(faults.is_empty(), "{} wrong:\n{}", faults.len(), faults.join("\n"));
}
