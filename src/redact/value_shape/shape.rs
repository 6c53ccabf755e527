//! The shapes that the scorer gives points for.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A placeholder, a location, a keyword or a message: `$TOKEN`, `./key.pem`, `required`.
    Harmless,
    /// What a program or a standard calls something: `userInput`, `argon2id`, `15min`.
    Term,
    /// `postgres`, `my-own-value`.
    CommonWords,
    /// `swordfish`, `dolphin_flip`.
    RareWord,
    /// Words and numbers kept apart, a product's version, or an address: `new-login-2027`, `Safari17`.
    Slug,
    /// `4821`, `128000`.
    Number,
    /// `tidal-basin-cherry`, `purple monkey dishwasher`.
    Passphrase,
    /// `4096817`.
    LongNumber,
    /// Too short or too uniform to be sure of: `qzkvhtwa`, `9be44d1`, `monitor12`, a record's id.
    Odd,
    /// `hunter2`, `dqRNs8`.
    Chosen,
    /// `banana123`, `Tortoise_81`, `Fr0doLives`, `sawdust&glue`.
    MadeUp,
    /// What a password policy draws out of people, and little else looks like: `Winter2024!`.
    Compliant,
    /// A UUID, or hexadecimal of a commit's or a short id's length.
    Id,
    /// Hexadecimal of the length of SHA-256, or random in one letter case.
    Digest,
    /// Hexadecimal of another length, or long and random in one letter case.
    PlainKey,
    /// Random in both letter cases, from 8 characters.
    ShortRandom,
    /// The same, from 16.
    Random,
    /// The same from 32, and a wallet's `0x` key.
    LongRandom,
}
