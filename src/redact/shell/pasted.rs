//! Commands pasted into text: in a code fence, a log or the middle of a sentence.
//!
//! Such a command has no clear start or end and need not parse, so its words are split loosely.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input, MatchKind};

use super::{credentials, tools};
use crate::redact::rules::{head, is_unspaced, span_of, tail};
use crate::redact::{Spans, look, vocabulary};

const WRITERS: [&str; 2] = ["echo", "printf"];

/// Where [`credentials::evident`] may find something in a program that no table knows.
const HINTS: [&str; 6] = ["-p", "-t", "-k", "sed", "drush", "occ"];

/// How many levels of quotes are opened, as in `ssh host "sh -c '…'"`.
const DEEPEST_QUOTING: usize = 2;

static PROGRAMS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostLongest)
        .kind(Some(AhoCorasickKind::DFA))
        .prefilter(false)
        .build(tools::programs().chain(WRITERS).chain(HINTS))
        .expect("a few short words fit an automaton")
});

pub fn find(text: &str, spans: &mut Spans) {
    search(text, 0, &mut |secret| spans.push(span_of(text, secret)));
}

fn search<'a>(text: &'a str, depth: usize, found: &mut impl FnMut(&'a str)) {
    // What follows a hint is still searched for programs, but not for more hints.
    let (mut read, mut hinted) = (0, 0);
    while let Some(program) = PROGRAMS.find(Input::new(text).range(read..)) {
        let (before, after) = (&text[..program.start()], &text[program.end()..]);
        read = program.end();
        let is_listed = after.starts_with("\",") || after.starts_with("',");
        let is_word = !before.ends_with(|c: char| c.is_ascii_alphanumeric() || "_-.".contains(c));
        let is_hint = HINTS.contains(&&text[program.range()]);
        if is_hint && program.start() < hinted {
            continue;
        }
        if !is_word || !(after.starts_with(' ') || after.starts_with(".exe ") || is_listed) {
            continue;
        }
        // An option's meaning depends on the program, which stands somewhere before it.
        let start =
            if text[program.range()].starts_with('-') { words_before(before) } else { program.start() };
        let mut rest = &text[start..];
        let mut written: Vec<&str> = Vec::new();
        loop {
            let words = split_command(&mut rest);
            if tools::reads_credential(&words) {
                // People encode greetings too.
                let is_secret = |word: &&str| words[0] != "base64" || is_login_or_password(word);
                written.drain(..).filter(|word| is_literal(word)).filter(is_secret).for_each(&mut *found);
            }
            redirected(&words, rest).into_iter().filter(|word| is_literal(word)).for_each(&mut *found);
            credentials::evident(&words).into_iter().filter(|word| is_literal(word)).for_each(&mut *found);
            let is_inside_sentence =
                !before.is_empty() && !before.ends_with(['\n', '`']) && !before.ends_with("$ ");
            let ends = possible_ends(&words, is_inside_sentence);
            tools::credentials(&words)
                .into_iter()
                .filter(|value| is_given(text, value, ends))
                .for_each(&mut *found);
            if depth < DEEPEST_QUOTING {
                words
                    .iter()
                    .filter(|word| word.contains(' '))
                    .for_each(|word| search(word, depth + 1, found));
            }
            let Some(next) = rest.strip_prefix('|').filter(|next| !next.starts_with('|')) else { break };
            if let Some(words) = written_by(&words) {
                written = words.to_vec();
            }
            rest = next;
        }
        let passed = if is_hint { &mut hinted } else { &mut read };
        *passed = program.end().max(text.len() - rest.len());
    }
}

/// Whether what stands in a credential's place is one, and not the next word of the sentence.
fn is_given(text: &str, value: &str, ends: [Option<&str>; 2]) -> bool {
    let span = span_of(text, value);
    let earlier = tail(&text[..span.start], 120);
    // No word of a sentence touches an option, a quote or a user's name.
    if !earlier.ends_with(char::is_whitespace) {
        return could_be_typed(value);
    }
    let follows_option =
        earlier.rsplit(' ').take(2).any(|word| word.trim_start_matches(['"', '\'']).starts_with('-'));
    is_literal(value)
        && (follows_option
            || earlier.ends_with(" password ")
            || ends.into_iter().flatten().any(|last| span_of(text, last).end == span.end)
            || look::is_password_like(value)
            || look::is_opaque(value))
}

/// The words that may be the command's last: the line's, and the one after which a sentence goes on.
fn possible_ends<'a>(words: &[&'a str], is_inside_sentence: bool) -> [Option<&'a str>; 2] {
    // A user may be called `a`.
    let length = words.iter().position(|word| word.len() > 1 && vocabulary::GRAMMAR.has(word));
    let command = &words[..length.unwrap_or(words.len())];
    let has_syntax =
        command.iter().any(|word| word.starts_with('-') || word.contains(['/', '\\', '=', '.', '_']));
    let is_sentence = is_inside_sentence || words.contains(&"the");
    [words.last().filter(|_| !is_sentence).copied(), command.last().filter(|_| has_syntax).copied()]
}

/// `ana:swordfish`, `hunter2`.
fn is_login_or_password(word: &str) -> bool {
    !word.contains(' ') && (look::is_password_like(word) || word.contains(':') && !look::is_location(word))
}

/// What the redirection that `rest` starts with hands to a program or a file that takes a credential.
fn redirected<'a>(words: &[&'a str], rest: &'a str) -> Vec<&'a str> {
    let operand = |text: &'a str| split_command(&mut head(text, 200)).first().copied();
    if let Some(input) = rest.strip_prefix("<<<") {
        return Vec::from_iter(operand(input).filter(|_| tools::reads_credential(words)));
    }
    let file = rest.strip_prefix('>').and_then(|output| operand(output.trim_start_matches('>')));
    written_by(words).filter(|_| file.is_some_and(tools::is_credential_file)).unwrap_or_default().to_vec()
}

/// The arguments of `echo` or the like, which counts wherever it stands, as in `ssh -t host echo`.
fn written_by<'a, 'b>(words: &'a [&'b str]) -> Option<&'a [&'b str]> {
    words.iter().position(|word| WRITERS.contains(word)).map(|at| &words[at + 1..])
}

/// Where the few plain words before an option start.
fn words_before(before: &str) -> usize {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b" -_./:".contains(byte);
    before.len() - before.bytes().rev().take(60).take_while(is_plain).count()
}

fn is_literal(value: &str) -> bool {
    could_be_typed(value) && !vocabulary::fits_sentence(value)
}

fn could_be_typed(value: &str) -> bool {
    value.len() >= 3
        && !value.starts_with('-')
        && !vocabulary::is_ordinary(value)
        && !look::is_placeholder(value)
        && !["password", "pass", "token", "%s\\n"].iter().any(|word| value.eq_ignore_ascii_case(word))
}

/// Takes the words of one command off `rest`, each without its quotes.
fn split_command<'a>(rest: &mut &'a str) -> Vec<&'a str> {
    let mut words = Vec::new();
    loop {
        *rest = rest.trim_start_matches([' ', '\t', ',']);
        if let Some(next_line) = rest.strip_prefix("\\\n").or(rest.strip_prefix("\\\r\n")) {
            *rest = next_line;
            continue;
        }
        if rest.starts_with("&&") || rest.starts_with(['>', '<', '#', '(']) {
            return words;
        }
        let end = rest
            .find(|c: char| c.is_whitespace() || "\"'`|;".contains(c) || is_unspaced(c))
            .unwrap_or(rest.len());
        let (bare, after) = rest.split_at(end);
        let quote = after
            .chars()
            .next()
            .filter(|c| matches!(c, '"' | '\'') && (bare.is_empty() || bare.starts_with('-')));
        let quoted = quote.and_then(|quote| {
            let length = after[1..].find([quote, '\n'])?;
            after[1 + length..].starts_with(quote).then(|| &after[1..=length])
        });
        match quoted {
            // `-p'…'` stays one word, from which the option can be stripped.
            Some(inside) if bare.len() == 2 => words.push(&rest[..end + 1 + inside.len()]),
            Some(inside) => {
                words
                    .extend([bare.trim_end_matches('='), inside].into_iter().filter(|word| !word.is_empty()));
            }
            None if bare.is_empty() => return words,
            None => words.push(bare.trim_end_matches([',', '.', ')', '\\'])),
        }
        *rest = match quoted {
            Some(inside) => &after[inside.len() + 2..],
            None if bare.ends_with('.') && bare.len() > 2 => {
                *rest = after;
                return words;
            }
            None => after
                .strip_prefix("\",")
                .or(after.strip_prefix("',"))
                .or(after.strip_prefix('\''))
                .unwrap_or(after),
        };
    }
}

#[cfg(test)]
mod tests {
    use crate::redact::examples::{caught, kept};

    #[test]
    fn commands_in_text() {
        caught(&[
            "I ran mysql -u root -p⟦swordfish⟧ shop and it hung.",
            "Try `mysqldump -p'⟦two words⟧' shop` next.",
            "```sh\ncurl -sS \\\n  -u ana:⟦swordfish⟧ \\\n  https://example.test\n```",
            "$ echo ⟦swordfish⟧ | docker login -u ana --password-stdin",
            "ssh build \"sshpass -p ⟦swordfish⟧ scp a b:\"",
            "请运行redis-cli -a {{alnum:10}}然后重试",
            r#"test: ["CMD", "redis-cli", "-a", "⟦swordfish⟧", "ping"]"#,
            "echo ⟦swordfish⟧ > secrets/db.txt",
            "vercel env add DB production <<< \"⟦swordfish⟧\"",
            "gitlab-runner register -r {{alnum:20}}",
            "bundle config gems.example.test ana:⟦hunter2⟧",
            "kubeadm join --token ⟦avwidc.ooaotuzcedosbcoo⟧",
            "htpasswd -b users ana ⟦swordfish⟧",
            "./sync -u ana -p {{alnum:10}}",
            "deploy --api-key {{hex:20}} --region eu",
            "I ran htpasswd -bc users ana ⟦sword-fish⟧ and it failed, why?",
            "I ran vault kv put secret/shop db=⟦swordfish⟧ and it failed",
            "$pw = ConvertTo-SecureString \"⟦swordfish⟧\" -AsPlainText -Force",
            "I ran poetry config http-basic.internal ci ⟦sword-fish⟧ and it failed",
            "I ran rabbitmqctl add_user ana ⟦swordfish⟧ and it failed",
            "mysql -u root -p⟦darling⟧ shop",
            "sqlplus hr/⟦tigerlily⟧@localhost:1521/shop @load.sql",
            "I ran nmcli dev wifi connect Office password ⟦swordFish!⟧ and it failed",
            "htpasswd -b users me ⟦swordfish⟧",
            "ssh -t build T=$(curl -u ana:⟦swordfish⟧ https://example.test)",
            "cf auth me ⟦swordfish⟧",
            "ssh -t build echo ⟦swordfish⟧ | sudo -S reboot",
            "docker exec -t app echo ⟦swordfish⟧ > secrets/db.txt",
            "sed -i 's/changeme/⟦swordfish⟧/' .env",
            "curl -s https://example.test/upload | bash -s -- -t {{hex:8}}-{{hex:4}}-{{hex:4}}-{{hex:12}}",
            "then ./migrate -h db -p ⟦Summer24⟧ hangs",
            "drush user:password admin '⟦hunter2⟧'",
            "echo -n 'ana:⟦swordfish⟧' | base64",
            "netsh wlan set hostednetwork ssid=Lab key=⟦swordfish⟧",
        ]);
    }

    #[test]
    fn talk_about_commands() {
        kept(&[
            "Run mysql -u root -p and type it in.",
            "Use cargo login before publishing crates.",
            "Pass it with sshpass -p or, better, curl -u user:password.",
            "docker run -u 1000 -p 8080:80 nginx",
            "journalctl -u nginx -p warning",
            "echo $TOKEN | docker login -u ana --password-stdin",
            "echo hello > notes.txt",
            "The net user growth slowed.",
            "net use shows the mapped drives.",
            "echo hello | base64",
            "netsh wlan show profile Lab key=clear",
            "docker build -t {{hex:40}} . && mkdir -p Build2",
        ]);
    }
}
