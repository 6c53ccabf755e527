//! Words that turn up everywhere, and so cannot be hidden everywhere even when one is a password.

use std::collections::HashSet;
use std::sync::LazyLock;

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

/// `word` is in lower case.
pub fn is_common(word: &str) -> bool {
    static SET: LazyLock<HashSet<&str>> = LazyLock::new(|| WORDS.split_whitespace().collect());
    SET.contains(word) || is_stop_word(word)
}
