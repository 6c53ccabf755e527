//! Lists of words, and the ordinary words that stand where a secret could.

use std::sync::OnceLock;

use fnv::FnvHashSet;

use super::look;

const LONGEST_WORD: usize = 32;

/// Lowercase words with whitespace between them, indexed on first use.
pub struct Words {
    list: &'static str,
    index: OnceLock<FnvHashSet<&'static [u8]>>,
}

impl Words {
    pub const fn new(list: &'static str) -> Self {
        Self { list, index: OnceLock::new() }
    }

    /// Ignores the case of ASCII letters.
    pub fn has(&self, word: &str) -> bool {
        let mut buffer = [0; LONGEST_WORD];
        let Some(lowercase) = buffer.get_mut(..word.len()) else { return false };
        lowercase.copy_from_slice(word.as_bytes());
        lowercase.make_ascii_lowercase();
        self.index.get_or_init(|| self.iter().map(str::as_bytes).collect()).contains(&*lowercase)
    }

    pub fn iter(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.list.split_whitespace()
    }
}

/// Words that hold a sentence together.
pub static GRAMMAR: Words = Words::new(
    "a about above after again all already also always an and another any anything are as at be because been
     before being below between both but by can cannot could did do does each either else ever every everything
     for from had has have he her here his how i if in instead into is it its just like may me might more most
     much must my neither never no nor not nothing now of off often on once one only onto or other our out over
     own per please same she should since so some something somewhere still such than that the their them then
     there these they this those through to too under unless until up us very via was we were what whatever
     when where whether which while who why will with within without would yet you your
     das de del der die ein eine el en et ist la le les nicht não pas que un una und",
);

/// What people say of a password or a key, other than its value.
static DESCRIPTIONS: Words = Words::new(
    "absent active ambiguous argument arguments authentication bad bcrypt blank broken case-sensitive change
     check clear cleartext complex confidential continue correct critical current dead different easy empty
     enough enter entry error essential expire expires false field fine flag flags flow forever forgotten
     form generic gone good guess hard hard-coded hash hashes help here hidden important incorrect inline
     input insecure invalid kept key known legacy length line login long longer lost manager mandatory
     match maximum minimum mismatch necessary new next ok okay old one-time opaque option optional options out-of-date
     parameter parameters persistent plain plaintext policy present private prompt protection public random
     read read-only ready recovery reset right rotation safe scrypt secure sensitive sent set short shorter
     shown simple single-use stale static stolen storage strength strong stronger support temporary trivial
     true unavailable undefined unique unknown unsafe unset update usable use valid verification visible weak
     work works written wrong changed configured denied disabled enabled encrypted expired failed generated
     hashed missing needed pending protected provided rejected required revoked rotated saved stored updated
     alright available awful blocked common compulsory costly elsewhere everywhere fake fresh garbage identical
     illegal irrelevant junk lame latest malformed mine nonsense nowhere obsolete obvious ours overkill poor
     redundant side silly standard stupid terrible theirs tiny ugly unclear unusual void worse yours
     falsch richtig abgelaufen leer sicher erforderlich ungültig incorrecta correcta inválida segura
     obligatoria débil incorreta correta errada fraca obrigatória faux invalide obligatoire requis vide expiré
     sbagliata errata verkeerd onjuist неверный неправильный пустой обязателен",
);

/// Types, keywords and settings.
static PROGRAMMING: Words = Words::new(
    "allow any api arg args array async auto await basic bearer block body bool boolean buf buffer byte bytes
     char class config const data default def deny digest disable dyn enable env environment external file
     float fn fun func function get impl import include inherit int integer interface keychain keyring lambda
     let list local manual map mut name nil none null nullable number oauth object oidc omit options opts
     param params path raw readonly ref req request result return same-origin self stdin store str string
     struct super text this throw todo tbd try type typeof unsigned val value values var varchar vault void
     write yes yield",
);

/// A word of the sentence or the program, as opposed to one that someone chose as a password.
pub fn is_ordinary(word: &str) -> bool {
    GRAMMAR.has(word) || DESCRIPTIONS.has(word) || PROGRAMMING.has(word)
}

pub fn is_programming(word: &str) -> bool {
    PROGRAMMING.has(word)
}

/// Ordinary, or with the ending of a participle or an adverb. Only a sentence calls for the second guess.
pub fn fits_sentence(word: &str) -> bool {
    const ENDINGS: [&str; 10] = ["ed", "ing", "ly", "able", "ible", "tion", "sion", "ment", "less", "n't"];
    // Few adjectives are longer, and many passwords are.
    let inflected = (5..=13).contains(&word.len())
        && word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase() || byte == b'\'')
        && ENDINGS.iter().any(|ending| word.ends_with(ending));
    let is_compound =
        || word.split_once('-').is_some_and(|(_, last)| !last.contains('-') && fits_sentence(last));
    inflected && !word.ends_with("fly") && !look::is_gibberish(word) || is_ordinary(word) || is_compound()
}
