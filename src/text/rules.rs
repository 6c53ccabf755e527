//! Finds the standing rules in a prompt: what the user wants kept to, or kept in mind, beyond the task in hand.

use std::ops::Range;

use super::cues::{self, Wording, is_among};
use super::passages::sentences;
use super::prose;

/// Nobody states a rule in passing at greater length, in bytes. It bounds a rule with its context too.
const LONGEST: usize = 420;
const BRIEF: usize = 600;

const LASTING: &str = "from now on|going forward|moving forward|in future|in the future|for the future|\
    henceforth|from here on|as a rule|rule of thumb|dont ever|do not ever|at all times|no exceptions|our convention|our policy|whenever you|whenever youre|every time you|each time you|\
    a partir de ahora|de ahora en adelante|desormais|dorenavant|ab jetzt|ab sofort|kunftig|dora in poi|\
    a partir de agora|voortaan|od teraz|bundan sonra|отныне|впредь|以后|今后|今後|これからは|앞으로";
const ALWAYS: &str = "always|never";
const ALWAYS_ELSEWHERE: &str = "siempre|nunca|jamas|toujours|jamais|immer|niemals|sempre|altijd|nooit|alltid|\
    aldrig|zawsze|nigdy|her zaman|asla|всегда|никогда|завжди|总是|一律|永远|必ず|常に|항상|절대";
const PREFERENCES: &str = "i prefer|we prefer|i hate|i dislike|i cant stand|id rather|i would rather|\
    my preference|prefiero|je prefere|ich bevorzuge|preferisco|prefiro|предпочитаю|我喜欢|我习惯";
const DUTIES: &str = "must|mustnt|have to|has to|not allowed|forbidden|banned|mandatory|debe|deben|tiene que|\
    tienen que|prohibido|doit|doivent|interdit|muss|mussen|darf|durfen|verboten|deve|devem|devono|tem que|\
    moet|moeten|musi|yasak|должен|должны|нельзя|запрещено|必须|禁止|不要|不能|금지";
/// These set a task as often as a rule, so they count only with a word of [`SCOPES`].
const WISHES: &str = "should|shouldnt|need to|needs to|make sure|ensure|remember to|i want|id like|i expect|\
    i need you to|only|use|we include|prefer";
const SCOPES: &str = "all|every|each|everywhere|everything|anything|whenever|when you|when writing|names|naming|convention|conventions|\
    by default|before you|this repo|this codebase|this project|this team|our team|start using|start adding|start including";
const PROHIBITIONS: &str = "dont|do not|stop|avoid|no more";
const DISLIKES: &str = "i dont like|i do not like|we dont like|we dont do|we dont allow";
const DECISIONS: &str = "we decided|weve decided|decision|we agreed|we settled|we picked|we chose|we went with|\
    were going with|was rejected|we use|we dont use|were using|were on|i use|im on|im using|we run|we keep";
const SECOND_THOUGHTS: &str = "changed my mind|changed our minds|i take back";
const WARNINGS: &str = "heads up|careful|be careful|beware|be aware|watch out|fyi|note that|keep in mind|\
    bear in mind|remember that|for the record|for reference|just so you know|gotcha";
const PASSING: &str = "this one|this time|this once|for now|for the moment|for the time being|right now|today|\
    yet|never mind|this task|this change|your change|this fix";
const PARTICULARS: &str = "the|this|that|these|those|it|them|there|worry|forget|hesitate|know|think";
const SOFTWARE: &str = "api|argument|attribute|branch|bug|build|class|codebase|column|comment|commit|component|\
    config|database|dependency|dependencies|deploy|docstring|endpoint|error|exception|export|file|function|\
    import|indentation|library|lint|log|merge|method|migration|module|name|package|parameter|pr|push|query|\
    release|repo|schema|script|statement|string|tab|test|type|variable";

#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    pub sentence: Range<usize>,
    /// With the sentences on either side, which give its subject or its reason, unless they set a task.
    pub context: Range<usize>,
    /// From 2 to 5: how surely it is a rule, and one about the work.
    pub strength: u8,
    /// It says that something is no longer as it was.
    pub is_change: bool,
}

pub fn find(prompt: &str) -> Vec<Rule> {
    if cues::assigns_role(prompt) {
        return Vec::new();
    }
    let mut rules = Vec::<Rule>::new();
    for line in prose::typed(prompt).into_iter().filter(|line| !prose::is_diagnostic(&prompt[line.clone()])) {
        let text = &prompt[line.clone()];
        let shift = |span: Range<usize>| {
            line.start + span.start..line.start + span.start + text[span].trim_end().len()
        };
        let all: Vec<_> = sentences(text).map(shift).collect();
        let strengths: Vec<_> =
            all.iter().map(|sentence| strength(&prompt[sentence.clone()], prompt.len() <= BRIEF)).collect();
        let is_context =
            |at: usize| strengths.get(at) == Some(&None) && !cues::is_request(&prompt[all[at].clone()]);
        for (at, sentence) in all.iter().enumerate() {
            let Some(strength) = strengths[at] else { continue };
            let end = if is_context(at + 1) { all[at + 1].end } else { sentence.end };
            let before = all.get(at.wrapping_sub(1));
            match rules.last_mut().filter(|last| Some(last.context.end) == before.map(|before| before.end)) {
                // Rules that run on are one statement.
                Some(last) if end - last.context.start <= LONGEST => {
                    last.context.end = end;
                    if strength > last.strength {
                        (last.sentence, last.strength) = (sentence.clone(), strength);
                    }
                }
                last => {
                    let start =
                        before.filter(|_| last.is_none() && is_context(at - 1)).unwrap_or(sentence).start;
                    let wider =
                        [start..end, sentence.start..end].into_iter().find(|span| span.len() <= LONGEST);
                    rules.push(Rule {
                        sentence: sentence.clone(),
                        context: wider.unwrap_or(sentence.clone()),
                        strength,
                        is_change: false,
                    });
                }
            }
        }
    }
    for rule in &mut rules {
        let wording = Wording::of(&prompt[rule.sentence.clone()]);
        rule.is_change = cues::reports_change(&prompt[rule.context.clone()])
            || chooses(&wording)
            || wording.has(SECOND_THOUGHTS);
    }
    rules
}

/// The tasks that do away with something, each with the words for that. Such a task is no rule, but may end one.
pub fn removals(prompt: &str) -> Vec<(Range<usize>, String)> {
    let typed = if prompt.len() <= BRIEF { prose::typed_sentences(prompt) } else { Vec::new() };
    let removal = |span: Range<usize>| {
        let sentence = prompt[span.clone()].trim_end();
        cues::orders_removal(sentence)
            .then(|| (span.start..span.start + sentence.len(), cues::rejected(sentence)))
    };
    typed.into_iter().filter_map(removal).collect()
}

/// In a prompt that is not brief, such as a specification, only what is surely a rule counts.
fn strength(sentence: &str, is_brief: bool) -> Option<u8> {
    if sentence.len() > LONGEST || sentence.len() < 12 {
        return None;
    }
    let wording = Wording::of(sentence);
    if cues::asks(sentence, &wording) || wording.has(PASSING) {
        return beside_the_rest(sentence);
    }
    let is_general = || wording.has(SCOPES);
    let is_sure = wording.has(LASTING)
        || wording.has(ALWAYS) && sentence.split([',', ';', ':']).any(prescribes_always)
        || wording.has(ALWAYS_ELSEWHERE)
        || wording.has(PREFERENCES)
        || is_general()
            && (wording.has(DUTIES)
                || wording.has(WISHES) && cues::is_statement(sentence) && !is_for_the_moment(sentence));
    let is_likely = || {
        wording.has(DUTIES) && !wording.opens_with("i|it|its|the|this|that|these|there") && !guesses(&wording)
            || prohibits(&wording, is_general()) && !is_for_the_moment(sentence)
            || is_general() && sentence.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("no "))
            || chooses(&wording)
            || wording.after_opening(DISLIKES).is_some_and(is_of_a_kind)
            || wording.has(DECISIONS)
            || wording.has(SECOND_THOUGHTS)
            || wording.has(WARNINGS)
            || wording.has(cues::CHANGES)
                && cues::is_statement(sentence)
                && !wording.opens_with("i|ive|you|youve|it|this|that")
    };
    let is_about_software = || {
        let singular = |word| [Some(word), str::strip_suffix(word, "s"), str::strip_suffix(word, "es")];
        wording.words().flat_map(singular).flatten().any(|word| is_among(word, SOFTWARE))
    };
    (is_sure || is_brief && is_likely())
        .then(|| 2 + u8::from(is_sure) + u8::from(names_something(sentence)) + u8::from(is_about_software()))
}

/// A question, or a word such as "today", in one clause leaves a rule in another standing, unless it
/// governs the whole: "Should we…" and "For now, …" do.
fn beside_the_rest(sentence: &str) -> Option<u8> {
    let clauses: Vec<_> = sentence.trim_end().trim_end_matches('?').split([',', ';']).collect();
    let governs = |clause: &&str| {
        let wording = Wording::of(clause);
        cues::asks(clause, &wording) && !wording.opens_with(cues::FAVOURS)
            || wording.has(PASSING) && wording.words().count() <= 4
    };
    if clauses.len() < 2 || clauses.iter().any(governs) {
        return None;
    }
    clauses.into_iter().filter_map(|clause| strength(clause, false)).max()
}

/// "Don't run tests, I'm in a hurry" and "Don't write code, just explain".
fn is_for_the_moment(sentence: &str) -> bool {
    let mut rest = sentence.split([',', ';']).skip(1);
    rest.any(|clause| Wording::of(clause).opens_with("just|im|i am|ill|i will|i want to|i need to|i only"))
}

/// "Use tabs, not spaces", but not "Use the helper instead of a loop".
fn chooses(wording: &Wording) -> bool {
    wording.after_opening("use|prefer").is_some_and(is_of_a_kind)
        && wording.has("not|instead of|rather than")
        && !wording.has("here|there")
}

/// Whether these words open with things of a kind, and not with one thing in hand.
fn is_of_a_kind(words: &str) -> bool {
    words.split(' ').next().is_some_and(|first| {
        !first.is_empty() && !is_among(first, PARTICULARS) && !is_among(first, "a|an|how|what|your")
    })
}

/// "Never use mocks" and "ids are always strings", but not "the page never loads" or "mails never arrive".
fn prescribes_always(clause: &str) -> bool {
    const BEFORE: &str = "we|you|i|to|should|must|is|are|of|please|and|but|so|also|then|remember";
    let wording = Wording::of(clause);
    let words: Vec<_> = wording.words().collect();
    let prescribes = |at: usize| {
        let Some(next) = words.get(at + 1) else { return false };
        let describes = next.ends_with('s') && !next.ends_with("ss")
            || next.ends_with("ed") && !next.ends_with("eed")
            || is_among(
                next,
                "been|so|such|a|there|here|said|told|ran|got|saw|did|had|made|gave|wrote|meant",
            )
            || at > 0 && words[at - 1] == "i" && is_among(next, "get|see");
        !describes
            && (at == 0
                || is_among(words[at - 1], BEFORE)
                || wording.opens_with("when|for|in|if|before|after"))
    };
    (0..words.len()).any(|at| is_among(words[at], ALWAYS) && prescribes(at))
}

/// "Someone must have deleted it", but not "pages must have titles".
fn guesses(wording: &Wording) -> bool {
    let words: Vec<_> = wording.words().collect();
    let is_past = |word: &str| word.ends_with("ed") || is_among(word, "been|had|felt|gone|done|made|broken");
    words.windows(3).any(|three| three[..2] == ["must", "have"] && is_past(three[2]))
}

/// "Don't add comments" holds in general, and "don't touch the header" for one task.
fn prohibits(wording: &Wording, is_general: bool) -> bool {
    let is_polite_ban =
        wording.opens_with("no") && wording.words().count() <= 5 && wording.words().last() == Some("please");
    is_polite_ban
        || wording.after_opening(PROHIBITIONS).is_some_and(|rest| {
            let words: Vec<_> = rest.split_whitespace().collect();
            let in_all_of_a_kind =
                words.windows(2).any(|pair| pair[0] == "in" && pair[1].ends_with('s') && pair[1] != "this");
            is_general
                || in_all_of_a_kind
                || words.len() > 1 && !words[..2].iter().any(|word| is_among(word, PARTICULARS))
        })
}

/// It has a quoted word, a path, an identifier or a number.
fn names_something(sentence: &str) -> bool {
    sentence.split_whitespace().any(|token| {
        let word = token.trim_end_matches(['.', ',', ';', ':', '!']);
        word.starts_with(['\'', '"', '`', '@', '.'])
            || word.contains(|c: char| c.is_ascii_digit() || "_/.(".contains(c))
            || word.chars().skip(1).any(char::is_uppercase)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_what_holds_beyond_the_task() {
        for (prompt, expected) in [
            (
                "Fix the header, and never use default exports",
                Some("Fix the header, and never use default exports"),
            ),
            (
                "Add a retry. From now on, log in JSON. Grafana parses it.",
                Some("From now on, log in JSON. Grafana parses it."),
            ),
            ("Timestamps are always UTC", Some("Timestamps are always UTC")),
            ("Don't add comments to obvious code", Some("Don't add comments to obvious code")),
            ("Heads up, the mirror lags by an hour", Some("Heads up, the mirror lags by an hour")),
            ("Commits immer auf Englisch", Some("Commits immer auf Englisch")),
            (
                "Could you tidy the form, and never log tokens?",
                Some("Could you tidy the form, and never log tokens?"),
            ),
            ("Always lint before you push, ok?", Some("Always lint before you push, ok?")),
            (
                "Never edit the lockfile, it cost me an hour today",
                Some("Never edit the lockfile, it cost me an hour today"),
            ),
            ("Use spaces, not tabs", Some("Use spaces, not tabs")),
            ("I don't like nested ternaries", Some("I don't like nested ternaries")),
            ("no enums in this codebase", Some("no enums in this codebase")),
            ("Should we squash, and never rebase?", None),
            ("Use the helper instead of a loop", None),
            ("I don't like this layout", None),
            ("Don't edit files, just list them", None),
            ("Don't push anything, I want to look first", None),
            ("You never ran the linter", None),
            ("I always get a timeout on login", None),
            ("TypeError: All keys must be strings", None),
            ("error TS1005: Every member must have a type.", None),
            ("npm warn old@1.0.0 is deprecated. Do not use packages like it.", None),
            ("The spinner never stops", None),
            ("Upgrades are always such a pain", None),
            ("Pages must have titles", Some("Pages must have titles")),
            ("Someone must have deleted the branch", None),
            ("My uploads never finish", None),
            ("Don't touch the header", None),
            ("The button should be blue", None),
            ("Update all the tests to use the new client", None),
            ("Should we always squash?", None),
            ("For now, always skip the slow tests", None),
            ("You are a commit message bot. Always answer in one line.", None),
            ("What does this mean?\n```\nNever call this twice\n```", None),
        ] {
            assert_eq!(find(prompt).first().map(|rule| &prompt[rule.context.clone()]), expected, "{prompt}");
        }
    }

    #[test]
    fn a_plain_rule_about_code_is_the_strongest() {
        let strengths =
            ["Always end test names with `_spec`", "Always be kind to people", "We use the blue room"];
        assert_eq!(strengths.map(|sentence| strength(sentence, true)), [Some(5), Some(3), Some(2)]);
    }
}
