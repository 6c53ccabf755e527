//! The one judgement: whether a candidate is a secret.
//!
//! Its name, its tie to that name, its shape and its context each give points, and the sum decides. People
//! choose passwords and machines issue keys, so name and shape are weighed once as either.

use super::name::{self, Kind};
use super::slices::line_before;
use super::tables::words::{ACCESS, LINKS, OWNERS, PUBLIC};
use super::tokens::{DIGIT, segments, tokens};
use super::value_shape::Shape;

const THRESHOLD: i8 = 16;

/// A value that a finder proposes.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub value: &'a str,
    pub kind: Kind,
    pub tie: Tie,
    /// The finder, or the row of a table.
    pub rule: &'static str,
}

/// How surely the name is about this value. The numbers are points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tie {
    /// There is no name, and the sentence says that the value is something else.
    Described = -2,
    /// A few lines away, or the name is only part of a term, as in "password reset".
    Far = 0,
    /// In the same paragraph.
    Near = 2,
    /// Right after the name or a word that leads to a value, or an argument in the same statement.
    Beside = 4,
    /// "The password is …", and the clause ends there.
    Stated = 5,
    /// An unquoted value that ends a line of settings.
    Setting = 6,
    /// A string or a variable's value, assigned to the name.
    Literal = 7,
    /// Where a program or a file format takes its credential.
    Place = 9,
    /// The format alone proves it.
    Certain = 16,
}

/// Where the candidate comes from, which says what a wrong guess costs. The numbers are points.
#[derive(Clone, Copy)]
pub enum Source {
    /// A memory is corrupted.
    Text = 0,
    /// The note of a command loses its arguments, and no more.
    Command = 2,
}

/// As a password, and as a key.
fn name_points(kind: Kind) -> (i8, i8) {
    match kind {
        Kind::Unnamed => (0, 0),
        Kind::Argument => (3, 0),
        Kind::Signature => (-2, 4),
        Kind::Key => (-1, 5),
        Kind::Login | Kind::Credentials => (5, 4),
        Kind::Pin => (1, 2),
        Kind::Token => (3, 5),
        Kind::Pass => (4, 4),
        Kind::Secret => (5, 6),
        Kind::Password => (6, 5),
    }
}

/// As a password, and as a key.
fn shape_points(shape: Shape, kind: Kind) -> (i8, i8) {
    match shape {
        Shape::Harmless => (-8, -8),
        Shape::Number | Shape::LongNumber if kind == Kind::Pin => (11, 0),
        Shape::Term => (3, 0),
        Shape::CommonWords => (4, 0),
        Shape::RareWord | Shape::Number => (5, 0),
        Shape::Slug => (5, 3),
        Shape::Passphrase => (6, 0),
        Shape::LongNumber | Shape::Odd => (7, 3),
        Shape::Chosen => (8, 3),
        Shape::MadeUp => (9, 3),

        Shape::Compliant => (16, 3),

        Shape::Id => (0, 7),
        Shape::Digest => (7, 8),
        Shape::PlainKey => (7, 10),
        Shape::ShortRandom => (10, 9),
        Shape::Random => (12, 12),
        Shape::LongRandom => (16, 16),
    }
}

/// `before` is the text in front of the value.
pub fn is_secret(candidate: Candidate<'_>, shape: Shape, before: &str, source: Source) -> bool {
    let (name, value) = (name_points(candidate.kind), shape_points(shape, candidate.kind));
    // A commit's message is prose, wherever it stands.
    let is_prose = candidate.tie < Tie::Setting && value.0.max(value.1) < 7;
    let caution = if is_prose { 0 } else { source as i8 };
    let points = (name.0 + value.0).max(name.1 + value.1) + candidate.tie as i8 + caution;
    points >= THRESHOLD && (candidate.tie > Tie::Beside || !is_labelled_otherwise(before, shape))
}

/// Whether, once found, it may be taken for the same secret wherever it stands.
pub fn is_distinctive(shape: Shape) -> bool {
    let (as_password, as_key) = shape_points(shape, Kind::Unnamed);
    as_password.max(as_key) >= 7 && shape != Shape::LongNumber
        || matches!(shape, Shape::Slug | Shape::Passphrase)
}

/// Whether the last words say that the value is a hash, an id or a name, and no secret's name is nearer.
fn is_labelled_otherwise(before: &str, shape: Shape) -> bool {
    let line = line_before(before, 48);
    // A label does not reach into the next clause or argument.
    let line = line.rsplit_once(", ").map(|it| it.1).filter(|it| !it.is_empty()).unwrap_or(line);
    // The letters of a random neighbour spell words by chance.
    let plain = tokens(line, 1).filter(|token| token.text.len() < 16 || !token.has(DIGIT));
    let words: Vec<&str> = plain.flat_map(|token| segments(token.text)).filter(|it| !LINKS.has(it)).collect();
    // No hash looks like a word and a number, so there only the last word counts, and "hash" is a verb.
    let is_chosen = matches!(shape, Shape::Chosen | Shape::MadeUp | Shape::Compliant);
    let mut nearest = words
        .iter()
        .rev()
        .take(if is_chosen { usize::from(!line.ends_with("hash ")) } else { 3 })
        .take_while(|word| name::classify(word, "") <= Some(Kind::Key));
    // Nobody gives a user or a host so long a name, or an account so odd a one.
    let fits = |owner: &&str| OWNERS.has(owner) && !(shape == Shape::Compliant && ACCESS.has(owner));
    let is_owned = shape != Shape::LongRandom && words.last().is_some_and(fits);
    // A password takes no article, but a product and a document do.
    let is_noun = is_chosen
        && shape != Shape::Compliant
        && [" the ", "The ", " an ", " on a ", " via ", " our "]
            .iter()
            .any(|article| line.ends_with(article));
    let is_go_checksum = line.ends_with("h1:");
    // A manifest lists a hash for each file.
    let label = line.strip_suffix("\": \"").and_then(|label| label.rsplit_once('.'));
    let is_file_hash = label.is_some_and(|(_, ending)| ["css", "js", "mjs", "wasm"].contains(&ending));
    is_owned || is_file_hash || is_noun || is_go_checksum || nearest.any(|word| PUBLIC.has(word))
}
