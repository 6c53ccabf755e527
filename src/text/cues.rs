//! What a sentence does, going by its wording: it asks, tells, objects, or reports a change.

use super::passages::sentences;
use super::words::{self, is_unspaced};

/// A sentence's plain words, in which to look for phrases.
pub struct Wording {
    spaced: String,
    /// By [`start_of`]. Few phrases begin as one of the words does, and only those are searched for.
    starts: [bool; 256],
}

/// Words that may come before what a sentence is really about.
const LEAD_INS: &str = "ok|okay|and|also|but|so|now|then|oh|well|hmm|hey|actually|just|please";

impl Wording {
    pub fn of(sentence: &str) -> Self {
        let sentence = sentence.replace(['\'', '’'], "");
        let (mut spaced, mut starts) = (String::from(" "), [false; 256]);
        for word in words::spans(&sentence).map(|span| &sentence[span]) {
            let word = if word.starts_with(is_unspaced) { word.to_owned() } else { words::plain(word) };
            starts[start_of(&word)] = true;
            // Outside ASCII, a phrase may begin anywhere in it.
            if !word.is_ascii() {
                starts.fill(true);
            }
            spaced.extend([&word, " "]);
        }
        Self { spaced, starts }
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.spaced.split_whitespace()
    }

    /// `phrases` are in lower case, without accents and apostrophes, with `|` between them.
    pub fn has(&self, phrases: &str) -> bool {
        each(phrases).filter(|phrase| self.starts[start_of(phrase)]).any(|phrase| {
            self.spaced.contains(phrase)
                && self.spaced.match_indices(phrase).any(|(at, _)| {
                    phrase.starts_with(is_unspaced)
                        || self.spaced[..at].ends_with(' ') && opens(&self.spaced[at..], phrase)
                })
        })
    }

    /// The words that follow, if it opens with one of `phrases`, a "please" or an "and" aside.
    pub fn after_opening(&self, phrases: &str) -> Option<&str> {
        let mut rest = &self.spaced[1..];
        loop {
            if let Some(phrase) = each(phrases).find(|phrase| opens(rest, phrase)) {
                return Some(rest[phrase.len()..].trim_start());
            }
            rest = &rest[each(LEAD_INS).find(|word| opens(rest, word))?.len() + 1..];
        }
    }

    pub fn opens_with(&self, phrases: &str) -> bool {
        self.after_opening(phrases).is_some()
    }
}

/// A hash of the first two letters of the first word.
fn start_of(text: &str) -> usize {
    text.bytes()
        .take(2)
        .take_while(|&byte| byte != b' ')
        .fold(0_u8, |hash, byte| hash.wrapping_mul(31) ^ byte)
        .into()
}

fn each(phrases: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'|', phrases.as_bytes()).chain([phrases.len()]);
    ends.map(move |end| phrases[std::mem::replace(&mut start, end + 1)..end].trim_ascii())
}

pub fn is_among(word: &str, phrases: &str) -> bool {
    each(phrases).any(|phrase| phrase == word)
}

fn opens(text: &str, phrase: &str) -> bool {
    text.strip_prefix(phrase).is_some_and(|rest| rest.starts_with(' ') || phrase.starts_with(is_unspaced))
}

const QUESTIONS: &str = "what|whats|which|where|who|why|how|can you|could you|would you|will you|can we|can i|\
    do you|do we|does|did|is it|is there|are there|should i|should we";

/// Questions in form alone.
pub const FAVOURS: &str = "can you|could you|would you|will you";

/// Verbs with which people set a task.
const TASKS: &str = "add|adjust|apply|build a|build the|bump|change|check|clean|commit it|commit the|commit this|\
    compare|continue|convert|copy|create|debug|delete|deploy the|describe|do it|do that|document|edit|explain|\
    extract|find|finish|fix|generate|get|give|go|help|implement|improve|inline|install|investigate|let|lets|\
    list the|look|make|merge|move|open|optimise|optimize|print|push|put|read|refactor|remove|rename|replace|\
    revert|review|rewrite|run|set|show|simplify|sort|split|summarise|summarize|take|tell|test the|tidy|try|turn|\
    undo|update|validate|verify|write";

pub fn asks(sentence: &str, wording: &Wording) -> bool {
    sentence.trim_end().ends_with(['?', '？']) || wording.opens_with(QUESTIONS)
}

/// It asks, or sets a task.
pub fn is_request(sentence: &str) -> bool {
    let wording = Wording::of(sentence);
    let is_news = sentence.trim_start().get(..7).is_some_and(|start| start.eq_ignore_ascii_case("update:"));
    asks(sentence, &wording) || wording.opens_with(TASKS) && !is_news
}

/// It is no request, and more than a word of thanks.
pub fn is_statement(sentence: &str) -> bool {
    let is_long =
        words::spans(sentence).nth(2).is_some() || sentence.chars().filter(|&c| is_unspaced(c)).count() > 4;
    is_long && !is_request(sentence)
}

pub fn has_statement(text: &str) -> bool {
    sentences(text).any(|sentence| is_statement(&text[sentence]))
}

/// As much of a prompt as runs of one script have in common. In a long one, numbers are what it fills in.
pub fn opening(prompt: &str) -> String {
    const LETTERS: usize = 48;
    prompt.chars().filter(|c| prompt.len() < LETTERS || !c.is_ascii_digit()).take(LETTERS).collect()
}

/// A script's prompt gives the model a part to play, and what it says is for that part alone.
pub fn assigns_role(prompt: &str) -> bool {
    const ROLES: &str = "you are a|you are an|you are the|youre a|youre an|act as|your task is|your job is";
    Wording::of(&prompt[..prompt.floor_char_boundary(60)]).opens_with(ROLES)
}

/// Whether a prompt turns down, or finds fault with, the reply before it.
pub fn objects(prompt: &str) -> bool {
    const OPENINGS: &str = "no|nope|nah|not|dont|do not|never|stop|wait|hold on|undo|revert|wrong|still|but|\
        same|rather|that is not|thats not|id rather|i would rather|lets not|we cant|we cannot|we dont|we wont|\
        nein|nicht|non|nao|nee|nie|hayir|нет|не|不|别|いいえ|いや|아니";
    const PHRASES: &str = "didnt work|did not work|doesnt work|does not work|wont work|didnt help|did not help|\
        didnt fix|still fails|still failing|still broken|still get|still getting|still the same|same error|\
        that broke|that failed|that breaks|is wrong|thats wrong|try again|not what i|bad idea|no thanks|\
        rejected|instead|out of the question|not an option|no funciona|ne marche pas|funktioniert nicht|\
        nao funciona|non funziona|не работает|не помогло|不行|还是";
    sentences(prompt).take(2).enumerate().any(|(at, sentence)| {
        let wording = Wording::of(&prompt[sentence]);
        at == 0 && wording.opens_with(OPENINGS) || wording.has(PHRASES)
    })
}

/// Whether a reply puts a course to the user, so that what they say next decides it.
pub fn offers(reply: &str) -> bool {
    const OFFERS: &str = "shall i|shall we|should i|want me to|like me to|i suggest|id suggest|i would suggest|\
        i propose|i recommend|id recommend|i would recommend|we could|one option";
    Wording::of(reply).has(OFFERS)
}

/// Whether a prompt is a few words, and does not open by asking or setting a task.
pub fn is_remark(prompt: &str) -> bool {
    const MOST_WORDS: usize = 9;
    words::spans(prompt).nth(MOST_WORDS).is_none()
        && !is_request(&prompt[sentences(prompt).next().unwrap_or_default()])
}

/// Says that something is no longer as it was.
pub const CHANGES: &str = "no longer|moved|migrated|switched|replaced|renamed|upgraded|\
    downgraded|changed to|we changed|has changed|raised|lowered|dropped|cancelled|canceled|retired|deprecated|\
    ditched|abandoned|swapped|superseded|decommissioned|discontinued|phased out|rescheduled|\
    shut down|is now|are now|now uses|now use|from today|as of|scratch that|forget what|correction|took over|\
    taken over|ya no|ahora|desormais|maintenant|nicht mehr|jetzt|agora|adesso|artik|больше не|теперь|改成|改为|改用|変更";

pub fn reports_change(text: &str) -> bool {
    Wording::of(text).has(CHANGES)
}

/// Looser than [`reports_change`], for a text that is known to take up an earlier subject.
pub fn hints_at_change(text: &str) -> bool {
    const HINTS: &str = "now|anymore|any more|any longer|these days|nowadays|instead|rather than|used to|\
        from next|since|actually|update|updated|changed|new|old|gone|left|ended|closed|stopped|removed|\
        increased|decreased|reduced|extended|shortened|doubled|halved|bumped|postponed|ported|rewritten|rewrote";
    let wording = Wording::of(text);
    wording.has(CHANGES) || wording.has(HINTS)
}

/// "Change the port to 6100".
pub fn orders_change(text: &str) -> bool {
    is_order_to_change(&Wording::of(text))
}

fn is_order_to_change(wording: &Wording) -> bool {
    const VERBS: &str =
        "change|switch|move|migrate|rename|replace|swap|set|raise|lower|bump|upgrade|downgrade";
    orders(wording, VERBS) && wording.has("to|with|over")
}

fn orders(wording: &Wording, verbs: &str) -> bool {
    wording.opens_with(verbs)
        || wording.after_opening(FAVOURS).is_some_and(|rest| Wording::of(rest).opens_with(verbs))
}

const REMOVALS: &str = "remove|drop|ditch|uninstall|replace|abandon";

pub fn orders_removal(text: &str) -> bool {
    let wording = Wording::of(text);
    orders(&wording, REMOVALS) || is_order_to_change(&wording)
}

/// What a text does away with: "yarn" in "pnpm, not yarn", "remove yarn" and "switch from yarn to pnpm".
pub fn rejected(text: &str) -> String {
    let wording = Wording::of(text);
    let words: Vec<_> = wording.words().collect();
    let rejects =
        |word| word == "not" || is_among(word, REMOVALS) || word == "from" && is_order_to_change(&wording);
    words.windows(2).filter(|pair| rejects(pair[0])).map(|pair| pair[1]).collect::<Vec<_>>().join(" ")
}

/// Whether a prompt takes back what the user said just before.
pub fn retracts(prompt: &str) -> bool {
    const OPENINGS: &str = "actually|sorry|oops|correction|scratch that|make that|i mean|i meant|my mistake|\
        my bad|on second thought|on second thoughts|forget that|ignore that";
    Wording::of(&prompt[..prompt.floor_char_boundary(60)]).opens_with(OPENINGS)
}

/// Whether a prompt leans on the one before it for its subject.
pub fn refers_back(prompt: &str) -> bool {
    const OPENINGS: &str = "and|what about|how about|same for|y|et|und|e|а|и|那";
    const PRONOUNS: &str = "it|its|they|them|their|that one|它";
    let wording = Wording::of(prompt);
    wording.opens_with(OPENINGS) || wording.has(PRONOUNS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_what_a_prompt_does() {
        for (prompt, states, objection, change) in [
            ("The queue runs on port 7000.", true, false, false),
            ("ok, now add a retry to the client", false, false, false),
            ("How do I rotate the logs", false, false, false),
            ("thanks!", false, false, false),
            ("No, ops won't run Redis.", true, true, false),
            ("Hmm, that didn’t work. Any idea?", true, true, false),
            ("Notice the order of the rows", true, false, false),
            ("Update: the queue is on port 7100", true, false, false),
            ("we moved the queue to 7100", true, false, true),
            ("不行，端口已经改成7100了", true, true, true),
        ] {
            let found = (has_statement(prompt), objects(prompt), reports_change(prompt));
            assert_eq!(found, (states, objection, change), "{prompt}");
        }
    }
}
