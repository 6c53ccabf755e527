//! What a value looks like: random, chosen as a password, or only standing in for a secret.

use super::marker::MARKER;
use super::vocabulary::Words;

/// For each letter from a to z, the letters that commonly follow it in English and in identifiers.
const FOLLOWERS: [u32; 26] = letter_sets(
    "bcdfgiklmnprstuvwxy aeijlorsuy acehiklorstuy adeilorsuy abcdefgilmnopqrstvwxy aefilortuy aeghilnorsu \
     aeimortu abcdefglmnoprstvxz aeosu aeinsu adefilopstuvy abeilmopsu acdefgiklnopstuvy \
     abcdefgijklmnoprstuvwx adehiloprstuy u acdefgiklmnoprstuvy acehiklmopstuwy acehilmoprstuwy \
     abcdefgilmnprst aeio aehinorsw aceipt eimnopst aeio",
);

/// What stands before the digits in a technical term: `sha256`, `utf8`, `oauth2`, `v2`.
static TERM_STEMS: Words = Words::new(
    "aes amd argon arm ascii auth base blake camellia chacha crc curve cve dsa ec ecdsa ed es f fido float
     hkdf hmac hs html http i int ipv iso k kem log md node oauth p pbkdf pkcs poly ps python rfc rs rsa s
     secp sha sqlite ssl tls u uint utf uuid uuidv v vec win wpa x",
);

static ABBREVIATIONS: Words = Words::new(
    "api as at aws by cfg cli cpu csv eof gpu rpc uri uuid yaml css ctx db dns fn gcm html http https id if in io ip is js json jwk jwt my no of on or os
     pkcs ptr sdk sql src ssh ssl str svg tcp tls to ui up url xml",
);

/// Prefixes of identifiers that are random but grant nothing.
static ID_PREFIXES: Words = Words::new(
    "acct asst batch call ch chatcmpl cs cus dpl evt file ftjob id in job msg org pi pk pm price prj prod proj
     prt req resp run ses sub task team thread toolu txn user",
);

static STAND_INS: Words = Words::new(
    "change changeit changeme dummy example fake here insert masked omitted paste placeholder redacted removed
     replace replaceme sample todo xxx your yourpassword yourtoken",
);

static FILE_TYPES: Words = Words::new(
    "age asc c cer cfg conf cpp crt cs css csv db der enc env go gpg gz h html ini jar java jks js json jsx
     kdbx key keystore kt lock log md mjs p12 p8 pdf pem pfx php png ppk properties pub py rb rs sh sql svg
     swift tf toml ts tsx txt vue xml yaml yml zip",
);

const fn letter_sets(rows: &str) -> [u32; 26] {
    let mut sets = [0; 26];
    let (mut row, mut index) = (0, 0);
    while index < rows.len() {
        match rows.as_bytes()[index] {
            b' ' => row += 1,
            letter => sets[row] |= 1 << (letter - b'a'),
        }
        index += 1;
    }
    sets
}

/// Whether neighbouring characters pair up unlike those of words. About 70% of the pairs in a random
/// string are odd, and about 10% in an identifier.
pub fn is_random(value: &str) -> bool {
    let (odd, pairs) = odd_pairs(value);
    pairs >= 4 && odd * 5 >= pairs * 2
}

/// The number of odd pairs, and of all pairs.
fn odd_pairs(value: &str) -> (usize, usize) {
    let (mut odd, mut pairs) = (0_usize, 0_usize);
    let mut earlier = b' ';
    for pair in value.as_bytes().windows(2) {
        let (first, second) = (pair[0], pair[1]);
        if first.is_ascii_alphanumeric() && second.is_ascii_alphanumeric() {
            pairs += usize::from(!(first.is_ascii_digit() && second.is_ascii_digit()));
            odd += usize::from(is_odd(earlier, first, second));
        }
        earlier = first;
    }
    (odd, pairs)
}

/// Whether a segment of an identifier could be a word.
fn is_word(segment: &str) -> bool {
    let has_vowel = segment.bytes().any(|byte| b"aeiouyAEIOUY".contains(&byte));
    let is_spelled = segment.len() >= 3 && has_vowel && odd_pairs(segment).0 * 6 <= segment.len();
    is_spelled && segment.ends_with(char::is_lowercase) || ABBREVIATIONS.has(segment)
}

/// How many of its letters belong to words.
pub fn letters_in_words(value: &str) -> usize {
    segments(value).filter(|segment| is_word(segment)).map(str::len).sum()
}

/// Letters and digits that do not read as a name. Weaker evidence than [`is_mixed_random`].
pub fn is_wordless(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && value.contains(char::is_lowercase)
        && letters_in_words(value) * 4 < value.len() * 3
        && !is_term(value)
}

/// Letters that spell nothing, in any case: `qzkvhtwa`. Some names of programs look the same, so this
/// counts only where a secret is due.
pub fn is_gibberish(value: &str) -> bool {
    let is_abbreviated = || {
        ABBREVIATIONS.has(&value[..3])
            || ABBREVIATIONS.has(&value[value.len() - 3..])
            || value.strip_suffix("js").is_some_and(|library| odd_pairs(library).0 <= 1)
    };
    value.len() >= 6
        && value.bytes().all(|byte| byte.is_ascii_alphabetic())
        && odd_pairs(value).0 >= 2
        && odd_pairs(value).0 * 5 >= value.len()
        && letters_in_words(value) * 2 <= value.len()
        && !is_abbreviated()
        && !is_placeholder(value)
}

/// Too long for a port or a year, and not round like a limit.
pub fn is_numeric_code(value: &str) -> bool {
    value.len() >= 6 && is_number(value) && !value.ends_with("000")
}

/// All letters or all digits, yet neither a word nor a quantity.
pub fn is_meaningless(value: &str) -> bool {
    is_gibberish(value) || is_numeric_code(value)
}

fn is_odd(earlier: u8, first: u8, second: u8) -> bool {
    if first.is_ascii_digit() || second.is_ascii_digit() {
        return first.is_ascii_digit() != second.is_ascii_digit();
    }
    match (first.is_ascii_uppercase(), second.is_ascii_uppercase()) {
        // A hump is ordinary after a word, and odd after a lone letter.
        (false, true) => !earlier.is_ascii_lowercase(),
        (true, false) if earlier.is_ascii_uppercase() => true,
        _ => {
            let followers = FOLLOWERS[usize::from(first.to_ascii_lowercase() - b'a')];
            followers & (1 << (second.to_ascii_lowercase() - b'a')) == 0
        }
    }
}

/// Random in both letter cases, which hashes, host names and version strings are not.
pub fn is_mixed_random(value: &str) -> bool {
    let has_enough = |class: fn(&u8) -> bool| value.bytes().filter(class).count() * 16 >= value.len();
    // A short string may pair up well by chance, but it will hardly fall into words too.
    let is_jumbled = || {
        let ((odd, pairs), in_words) = (odd_pairs(value), letters_in_words(value));
        let lacks_words = pairs >= 5 && odd * 6 >= pairs && in_words * 5 <= pairs * 3;
        in_words < value.len() && (is_random(value) || lacks_words)
    };
    has_enough(u8::is_ascii_uppercase) && has_enough(u8::is_ascii_lowercase) && is_jumbled()
}

pub fn is_number(value: &str) -> bool {
    !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_digit())
}

/// Hexadecimal digits, perhaps grouped as in a UUID.
pub fn is_hex(value: &str) -> bool {
    let digits = value.strip_prefix("0x").unwrap_or(value);
    digits.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
        && digits.bytes().any(|byte| byte != b'-')
}

/// Made by a machine and long enough to be a key.
pub fn is_opaque(value: &str) -> bool {
    value.len() >= 12
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=_-.~%:|".contains(&byte))
        && if is_hex(value) { value.len() >= 16 } else { has_random_stretch(value) }
        && !is_id(value)
        && !is_location(value)
        && !is_placeholder(value)
}

/// Short pieces, as in `x86_64-pc-gnu`, pair oddly without being random.
fn has_random_stretch(value: &str) -> bool {
    let stretches = || value.split(|c: char| !c.is_ascii_alphanumeric());
    let is_code_group =
        |group: &str| group.len() >= 4 && !group.bytes().any(|byte| byte.is_ascii_lowercase());
    stretches().any(|stretch| stretch.len() >= 16 && (is_hex(stretch) || is_random(stretch)))
        || (stretches().any(|stretch| stretch.len() >= 8) || stretches().all(is_code_group))
            && (is_random(value) || is_mixed_random(value))
            && !is_term(value)
}

pub fn is_id(value: &str) -> bool {
    value.split_once(['_', '-']).is_some_and(|(prefix, _)| ID_PREFIXES.has(prefix))
}

/// Not something that a sentence or a program would hold: `hunter2`, `p@ss!word`, `kXbqTzPa`.
pub fn is_password_like(value: &str) -> bool {
    let has_letter = value.chars().any(char::is_alphabetic);
    let has_digit = value.bytes().any(|byte| byte.is_ascii_digit());
    let has_symbol =
        value.trim_end_matches(['!', '*']).bytes().skip(1).any(|byte| b"!@#$%^&*~".contains(&byte));
    value.len() >= 5
        && has_letter
        && (has_symbol || ((has_digit || is_mixed_random(value)) && !is_term(value)))
        && !is_location(value)
        && !is_placeholder(value)
}

/// Whether it has digits, and each group of them belongs to a technical term or a measure.
fn is_term(value: &str) -> bool {
    static MEASURES: Words = Words::new(
        "bit bits byte bytes char character characters chars d day days digit digits fa h hour k kb mb min
         em minute ms nd password pt px rd rem s st th x i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 usize",
    );
    let is_literal =
        |digits: &str| digits.split('_').next().is_some_and(|digits| digits.len() <= 8 && is_hex(digits));
    if value.strip_prefix("0x").or(value.strip_prefix('#')).is_some_and(is_literal) {
        return true;
    }
    let after_number = value.trim_start_matches(|c: char| c.is_ascii_digit());
    if after_number.len() < value.len() {
        return value.len() - after_number.len() <= 6 && MEASURES.has(after_number.trim_start_matches('-'));
    }
    // A digit that stands for a letter: `k1ngfisher`, `s3cret`, but not `v1alpha`.
    if let [first, b'0'..=b'9', rest @ ..] = value.as_bytes()
        && *first != b'v'
        && rest.get(..4).is_some_and(|next| next.iter().filter(|byte| byte.is_ascii_lowercase()).count() >= 3)
    {
        return false;
    }
    let mut stems = value
        .split_inclusive(|c: char| c.is_ascii_digit())
        .filter_map(|piece| piece.strip_suffix(|c: char| c.is_ascii_digit()))
        .filter_map(|piece| segments(piece).last())
        .peekable();
    // One letter before a digit is as likely in a random string as in a term.
    let is_jumble = is_mixed_random(value) || !value.contains(['.', '-', '_', '/']);
    let is_lettered = || {
        segments(value).enumerate().all(|(at, segment)| {
            (at == 0 || segment.len() > 1) && (TERM_STEMS.has(segment) || is_word(segment))
        })
    };
    stems.peek().is_some() && stems.all(|stem| TERM_STEMS.has(stem)) && (!is_jumble || is_lettered())
}

/// The words of an identifier: `AWSSecret_key2` has `AWS`, `Secret` and `key`.
pub fn segments(identifier: &str) -> impl Iterator<Item = &str> {
    let mut rest = identifier;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
        let capitals = rest.bytes().take_while(u8::is_ascii_uppercase).count();
        let small = rest.bytes().skip(capitals).take_while(u8::is_ascii_lowercase).count();
        let length = if capitals > 1 && small > 0 { capitals - 1 } else { capitals + small };
        let (segment, after) = rest.split_at(length);
        rest = after;
        (length > 0).then_some(segment)
    })
}

/// A URL, a path or a file name: where a secret is kept, at most.
pub fn is_location(value: &str) -> bool {
    let is_url =
        value.split_once("://").is_some_and(|(scheme, _)| scheme.bytes().all(|b| b.is_ascii_lowercase()));
    let is_file = value.rsplit_once('.').is_some_and(|(_, ending)| FILE_TYPES.has(ending));
    let is_path = ["/", "./", "../", "~/", ".\\"].iter().any(|start| value.starts_with(start))
        || value.get(1..3) == Some(":\\");
    // Temporary files have random names.
    let is_temporary = ["/tmp/", "/var/"].iter().any(|start| value.starts_with(start));
    is_url || is_file || is_temporary || (is_path && !is_mixed_random(value))
}

/// A variable or a template that is filled in later: `$TOKEN`, `${{ secrets.KEY }}`, `%PASSWORD%`.
pub fn is_reference(value: &str) -> bool {
    const OPENINGS: [&str; 13] =
        ["${", "$(", "{{", "#{", "%{", "%(", "<%", "{%", "$env:", "env:", "env(", "arn:", "ENC["];
    let value = value.trim_start_matches('\\');
    let is_variable = |name: &str| {
        name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte))
            && (name.len() <= 2 || !name.starts_with(char::is_numeric))
            && (!name.bytes().any(|byte| byte.is_ascii_lowercase()) || !is_password_like(name))
    };
    let between = |open, close| value.strip_prefix(open).and_then(|rest| rest.strip_suffix(close));
    OPENINGS.iter().any(|opening| value.starts_with(opening))
        || value.starts_with(MARKER)
        || value.split([':', ' ']).all(|part| part.len() == 2 && part.starts_with('%'))
        || (value.strip_prefix('$').or(between('%', '%')).or(between('{', '}'))).is_some_and(is_variable)
}

/// A reference, or what documentation writes in a secret's place: `<token>`, `your-api-key`, `sk-...`.
pub fn is_placeholder(value: &str) -> bool {
    let is_bracketed = [('<', '>'), ('[', ']')].iter().any(|&(open, close)| {
        value.starts_with(open) && (value.ends_with(close) || !value.contains(char::is_numeric))
    });
    let is_wordy = || !value.contains(char::is_numeric) && !is_random(value);
    !value.chars().any(|c| c.is_alphanumeric() && !matches!(c, 'x' | 'X'))
        || is_bracketed
        || is_reference(value)
        || ["...", "…", "***", "xxxxx", "XXXXX"].iter().any(|gap| value.len() <= 100 && value.contains(gap))
        || (is_wordy() && segments(value).any(|segment| STAND_INS.has(segment)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(judge: fn(&str) -> bool, yes: &str, no: &str) {
        for value in yes.split_whitespace() {
            assert!(judge(value), "missed {value}");
        }
        for value in no.split_whitespace() {
            assert!(!judge(value), "mistook {value}");
        }
    }

    #[test]
    fn opaque_values() {
        check(
            is_opaque,
            "q7RkP2xWm9Tz 5d41402abc4b2a76b9719d911017c592 K7Q2-9XWD-41BZ-PPQ8 live_k3j4h5g6f7d8s9a0q1w2",
            "getElementsByTagName x86_64-pc-windows-gnu Ed25519KeyPair ses_4fK2mQ9xZr7LpW ./certs/a1b2c3d4e5.pem",
        );
    }

    #[test]
    fn chosen_passwords() {
        check(
            is_password_like,
            "hunter2 p@ss!word kXbqTzPa Summer2024! 4ever-young k1ngfisher P0werUp! 66288940521d",
            "swordfish argon2id Uint8Array 1Password 12-character base64 v1alpha 320px v2.1.0 login2.tsx $PASS1 wrong!",
        );
    }

    #[test]
    fn meaningless_values() {
        check(
            is_meaningless,
            "qzkvhtwa EDQAXELITMYZ kYdtQt 4096817",
            "swordfish keychain postgresql kubectl bcryptjs useSWRConfig xxxxxxxx 8080 128000",
        );
    }

    #[test]
    fn placeholders() {
        check(
            is_placeholder,
            "$TOKEN ${db_pass} $password %KEY% {token} <key> YOUR_API_KEY sk-... ******** xxxx [redacted]",
            "$up3rS3cret $5FPJ05NI3L hunter2 swordfish <3you4ever",
        );
    }
}
