//! What the text around a value says against its being a secret.

use super::name::{self, Kind};
use super::slices::{head, leading, line_before, tail, trailing};
use super::tables::words::{
    ACCESS, FAVOURITES, GRAMMAR, HASH_LABELS, LINKS, NOUN_LEADS, OWNERS, PUBLIC, VAGUE,
};
use super::tokens::{DIGIT, segments, tokens};
use super::value_shape::Shape;

/// Whether the last words say that the value is a hash, an id or a name, and no secret's name is nearer.
pub fn is_labelled_otherwise(before: &str, shape: Shape) -> bool {
    let line = line_before(before, 48);
    // A label does not reach into the next clause or argument.
    let line = line.rsplit_once(", ").map(|it| it.1).filter(|it| !it.is_empty()).unwrap_or(line);
    // The letters of a random neighbour spell words by chance.
    let plain = tokens(line, 1).filter(|token| token.text.len() < 16 || !token.has(DIGIT));
    let words: Vec<&str> = plain.flat_map(|token| segments(token.text)).filter(|it| !LINKS.has(it)).collect();
    let last = words.last().copied().unwrap_or_default();
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| line.ends_with(ending));
    let mut nearest =
        words.iter().rev().take(3).take_while(|word| name::classify(word, "") <= Some(Kind::Key));
    // No hash looks like a word and a number, so there "hash" is a verb.
    let names_word = PUBLIC.has(last) && last != "hash";
    match shape {
        Shape::Chosen | Shape::MadeUp => names_word || OWNERS.has(last) || ends_in(&NOUN_LEADS),
        // Nobody gives an account so odd a name, or anything so long a one.
        Shape::Compliant => names_word || OWNERS.has(last) && !ACCESS.has(last),
        _ => {
            nearest.any(|word| PUBLIC.has(word))
                || ends_in(&HASH_LABELS)
                || OWNERS.has(last) && shape != Shape::LongRandom
        }
    }
}

/// "The conference is …" says what the value is, and "the new one is …" does not.
pub fn is_described(before: &str) -> bool {
    let subject = tail(before, 32).trim_end_matches(['"', '\'', ' ']).strip_suffix(" is");
    let subject = subject.map(|it| trailing(it, |byte| byte.is_ascii_alphabetic()));
    subject.is_some_and(|it| it.len() > 1 && ![&GRAMMAR, &VAGUE, &FAVOURITES].iter().any(|list| list.has(it)))
}

/// Amid a packed table or minified code, which use every mark and no space, and not in a string of its own.
pub fn is_packed(before: &str, after: &str) -> bool {
    let is_inside = |byte: u8| byte.is_ascii_graphic() && byte != b'"';
    let stretch = [trailing(tail(before, 100), is_inside), leading(head(after, 100), is_inside)];
    let marks = "<>[]{}()\\`;:=!?|^~#*@".chars().filter(|mark| stretch.iter().any(|it| it.contains(*mark)));
    !(before.ends_with('\'') && after.starts_with('\'')) && marks.count() >= 10
}
