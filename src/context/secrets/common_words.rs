//! Words that turn up everywhere, and so cannot be hidden everywhere even when one is a password.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::redact::is_everyday_word;
use crate::text::is_stop_word;

/// Defaults and placeholders, then the everyday words of programming and of prose.
const WORDS: &str = "
    admin administrator changeit changeme default demo dev develop development docker dummy elastic example
    fake foobar grafana guest jenkins local localhost mariadb master minio mock mongo mongodb mysql none null
    oracle pass passwd password placeholder postgres postgresql prod production rabbitmq redacted redis root
    sample secret secrets staging test tester testing tests token ubuntu undefined unknown user username
    access account action address agent api app application array backend backup base basic bearer branch
    browser bucket bug build cache call changes client cloud cluster code command commit config configuration
    connect connection console container content context credential credentials data database debug delete
    deploy deployment directory disabled document domain email empty enabled endpoint environment error
    event failed false feature field file files folder format frontend function gateway header host hostname
    import index input install internal issue item key keys library line link list login logs main manager
    message method migration model module name network number object option optional options output package
    page path plugin port private process project public query read release remote report repository request
    required reset response result review role route rule schema script search secure server service session
    setting settings setup shared source start state status storage store string summary support system table
    task template text true type value values variable version worker
    actually always another anyone around background based because bring busy cannot come company context
    could currently customer day days during early either everyone everything first following good great
    heads however important instead keep last later leave little long many maybe meeting mention month need
    never next nobody note nothing often people perhaps personal plan problem quick rather ready reason
    right second several since small someone soon sorry team time today tomorrow unless until week whether
    within without year years yesterday
    monday tuesday wednesday thursday friday saturday sunday";

static SET: LazyLock<HashSet<&str>> = LazyLock::new(|| WORDS.split_whitespace().collect());

/// `word` is in lower case.
pub fn is_common(word: &str) -> bool {
    SET.contains(word) || is_stop_word(word)
}

/// Whether `word`, in lower case, is ordinary English: of programming or of daily life, in any form.
pub fn is_english(word: &str) -> bool {
    const PREFIXES: [&str; 7] = ["", "un", "re", "dis", "mis", "over", "under"];
    let mut bare = PREFIXES.iter().filter_map(|prefix| word.strip_prefix(prefix));
    is_listed(word)
        || bare.any(|word| {
            word.len() > 3 && is_listed(word)
                || stems(word).any(|stem| is_listed(&stem) || stems(&stem).any(|stem| is_listed(&stem)))
        })
}

fn is_listed(word: &str) -> bool {
    static DAILY: LazyLock<HashSet<&str>> =
        LazyLock::new(|| include_str!("daily_words.txt").split_whitespace().collect());
    DAILY.contains(word) || is_everyday_word(word) || SET.contains(word)
}

/// What `word` may be a form of: `hop`, `hope` and `hopp` for `hopping`.
fn stems(word: &str) -> impl Iterator<Item = String> {
    const ENDINGS: &str = "s es ed ing er est ly y al ion ation ment ness ful less able ive ous ship";
    let bare = ENDINGS.split(' ').filter_map(|ending| word.strip_suffix(ending));
    bare.filter(|stem| stem.len() > 2 && stem.is_ascii()).flat_map(|stem| {
        let (start, last) = stem.split_at(stem.len() - 1);
        let respelt = match last {
            "i" => format!("{start}y"),
            _ if start.ends_with(last) => start.to_owned(),
            _ => format!("{stem}e"),
        };
        [stem.to_owned(), respelt]
    })
}
