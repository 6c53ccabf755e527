//! Words that say nothing about what a text is about, though they tell its language.

use std::sync::LazyLock;

use fnv::FnvHashMap;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum StopWord {
    English,
    /// Of another language, and no word that matters in English.
    Foreign,
    /// English and common in another language too, so it tells neither.
    Shared,
    /// Of another language, but in English it has a meaning: "die", "MIT", "os".
    Ambiguous,
}

const ENGLISH: &str = "
    about above after again all already and any anything are aren be because been before being both but by
    can cannot could couldn did didn does doesn doing don done down each else even every from had has have
    having her here him his how if into isn it its just ll might mine more most much must nor not now off once
    one only or other our out own really same she should some something still such sure than that the their
    them then there these they thing things this those through too under until up us very wasn well were what
    when where which while who whom why with won would yes yet you your
    add change check create explain find fix get give go going hello help know let like look make need new
    please put remember run said say see set show take tell thank thanks think try update use used uses using
    want way work write";

const SHARED: &str =
    "also am an as at do for he hi in is me my no of ok okay on over re so to ve was we will";

/// Without accents. Spanish, French, German, Italian, Portuguese, Dutch, the Nordic languages, Polish,
/// Czech, Romanian, Hungarian, Turkish, Greek, Russian and Ukrainian.
const FOREIGN: &str = "
    al como cual cuales cuando cuanto de del donde el ella en es esa ese eso esta estan estas este esto estos
    hace hacer las lo los mas mi muy nos nuestra nuestro para pero por porque puede puedes puedo que quien se
    ser si sobre su sus tambien tiene un una unos
    au aux avec ce ces cest cet cette dans des du elle est et etre fait faut il ils je la le les leur ma mais
    mes mon ne nos notre nous ou pas peut peux pourquoi quand quel quelle quelles quels qui quoi sont sur tu
    une votre vous
    aber auch auf aus bei beim bitte das dass dem denn der des diese diesem diesen dieser dieses du durch ein
    eine einem einen einer eines fur gibt haben ich ihr im ist jede jeden jeder kann kannst kein keine mein
    meine mich mir nach nicht noch nur oder sein sich sie sind soll uber und uns unser unsere vom von wann
    warum welche welchem welchen welcher welches wenn werden wie wir wird wo wurde zu zum zur
    anche che cosa da dei della delle dello di gli nel nella perche piu quale questa questo sono sul sulla
    ao aos essa esse eu isso meu minha na nao nas onde pela pelo qual quando quanto sao tem um uma voce
    aan als bij dat deze een geen het hoe ik maar met naar niet ook te voor waar welke wij wordt worden zijn
    att av det eller ett fra hur hva hvad hvor hvordan ikke inte jag jeg med och og pa som til vad vilken
    ei etta ja kuin kun mika miksi missa mita miten ovat tai tama
    ale czy dla gdzie jak jaka jaki jakie jest jsem jsme jsou kde ktore ktory nebo nie od oraz po prosze
    przez sie tego tylko za ze
    acest cu cum din pe pentru sa sunt unde
    az egy hogy hogyan nem vagy
    ama bana bir biz bu bunu cok daha degil gibi hangi icin ile kac lutfen mu nasil neden nedir nerede veya
    απο για δεν ειναι θα και με να οι ποιο που πωσ στη στην στο τα τη την τησ τι το του των
    без бы был была были было вам вас во все вы где да для до его если есть еще же за из или их как какая
    какие каком какои когда ли мне меня можно мои мы на надо нам нас наш наша не нет но нужно об он она они от
    по пожалуиста почему при так там то только ты уже через что чтобы эта эти это этот
    але де це чи що як якии";

const AMBIGUOUS: &str = "ben com comment con den die dos dove em er era hat hay man mit non os par per plus \
                         pour sin son ten van var vi war";

/// Chinese pronouns and particles. Pairs that hold one would match almost any sentence.
const CHARACTERS: &str = "的了是我你他她它们們吗嗎呢吧啊什么麼这這那哪请請很也都把被和在";

/// `word` is in lower case, without accents.
pub fn classify(word: &str) -> Option<StopWord> {
    static WORDS: LazyLock<FnvHashMap<&str, StopWord>> = LazyLock::new(|| {
        let lists = [
            (FOREIGN, StopWord::Foreign),
            (AMBIGUOUS, StopWord::Ambiguous),
            (ENGLISH, StopWord::English),
            (SHARED, StopWord::Shared),
        ];
        lists.iter().flat_map(|&(list, kind)| list.split_whitespace().map(move |word| (word, kind))).collect()
    });
    WORDS.get(word).copied()
}

pub fn is_stop_word(word: &str) -> bool {
    classify(word).is_some()
}

/// Hiragana mostly spells Japanese grammar.
pub fn is_stop_character(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{309f}') || CHARACTERS.contains(c)
}
