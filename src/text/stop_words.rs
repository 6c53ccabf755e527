//! Words that say nothing about what a text is about.

use std::collections::HashSet;
use std::sync::LazyLock;

const WORDS: &str = "
    about above after again all already also am an and any anything are aren as at be because been before
    being both but by can cannot could couldn did didn do does doesn doing don done down each else even
    every for from had has have having he her here him his how if in into is isn it its just ll me might
    mine more most much must my no nor not now of off ok okay on once one only or other our out over own
    re really same she should so some something still such sure than that the their them then there these
    they thing things this those through to too under until up us ve very was wasn we well were what when
    where which while who whom why will with won would yes yet you your
    add change check create explain find fix get give go going help hello hi know let like look make need
    new please put remember run said say see set show take tell thank thanks think try update use used
    uses using want way work write
    al como con cual cuál de del el en es esta este la las lo los mi para pero por que qué se su un una
    au avec ce dans des du est et il je le les ma mes mon ne nous ou pas pour quel quelle qui sur une vous
    auf aus bitte das dem den der die ein eine für ich ist mein meine mit nicht sie und von wie wir zu
    che com da di em eu meu não os per um uma
    во да для же из как мне мой мы на не по то что это";

/// Chinese pronouns and particles. Pairs that hold one would match almost any sentence.
const CHARACTERS: &str = "的了是我你他她它们們吗嗎呢吧啊什么麼这這那哪请請很也都把被和在";

pub fn is_stop_word(word: &str) -> bool {
    static SET: LazyLock<HashSet<&str>> = LazyLock::new(|| WORDS.split_whitespace().collect());
    SET.contains(word)
}

/// Hiragana mostly spells Japanese grammar.
pub fn is_stop_character(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{309f}') || CHARACTERS.contains(c)
}
