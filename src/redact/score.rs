//! The one judgement: whether a candidate is a secret.
//!
//! Its name, its tie to that name, its shape and its context each give points, and the sum decides. People
//! choose passwords and machines issue keys, so name and shape are weighed once as either.

use super::name::Kind;
use super::surroundings::{is_labelled_otherwise, is_packed};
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

/// `around` is the text before and after the value.
pub fn is_secret(candidate: Candidate<'_>, shape: Shape, around: (&str, &str), source: Source) -> bool {
    let (name, value) = (name_points(candidate.kind), shape_points(shape, candidate.kind));
    // A commit's message is prose, wherever it stands.
    let is_prose = candidate.tie < Tie::Setting && value.0.max(value.1) < 7;
    let caution = if is_prose { 0 } else { source as i8 };
    let points = (name.0 + value.0).max(name.1 + value.1) + candidate.tie as i8 + caution;
    points >= THRESHOLD
        && (candidate.tie > Tie::Beside || !is_labelled_otherwise(around.0, shape))
        && (candidate.tie >= Tie::Place || !is_packed(around.0, around.1))
}

/// Whether, once found, it may be taken for the same secret wherever it stands.
pub fn is_distinctive(shape: Shape) -> bool {
    let (as_password, as_key) = shape_points(shape, Kind::Unnamed);
    as_password.max(as_key) >= 7 && shape != Shape::LongNumber
        || matches!(shape, Shape::Slug | Shape::Passphrase)
}
