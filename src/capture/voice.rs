//! Who is speaking, going by the wording: a person about their work, or a program about the agent's run.

use crate::text::cues::Wording;

/// A text shows its voice early, and this bounds the work.
const READ: usize = 1_200;

const FIRST_PERSON: &str = "i|im|ive|my|me|we|weve|our|lets";
const COURTESIES: &str = "please|pls|thanks|thank you";
const COMPLAINTS: &str =
    "broken|bug|buggy|crashes|doesnt|isnt|wont|is wrong|are wrong|not working|fails|hangs";
const BUILDING: &str = "add|build a|build the|change|create|fix|implement|improve|make the|make it|migrate|\
    refactor|remove|rename|replace|rewrite|show";

const GO_ON: &str = "continue|resume|proceed|carry on|go on|keep going|keep working|wrap up|pick up";
/// After these, "continue" is about the run. "Continue the migration" is about the work.
const GO_ON_WITH: &str = "working|now|until|toward|towards|without|where|from where|with the next|with the plan|\
    with the task|with the remaining|with your|to the next|on the|the task|the current|the previous|the next|\
    the loop|the work|work|your|immediately|if|soon|and";
const STEERING: &str = "without asking|without waiting|do not ask|dont ask|stop until|not stop at|\
    do not respond|do not reply|do not mention|do not acknowledge|no reply|no response is|left off|\
    next task|next pending|next step|next item|before continuing|before proceeding|before you continue|\
    before stopping|before you stop|before finishing|before responding|before answering|delegate|\
    immediate action|stop and|different approach|your progress";
const RUN: &str = "context window|context limit|context usage|context is|of context|of the context|token budget|\
    token limit|tokens left|tokens remaining|tokens used|compaction|compacted|todos|todo list|to do list|\
    todo items|tasks remain|remaining tasks|pending tasks|incomplete tasks|unfinished tasks|open tasks|\
    tool call|tool calls|subagent|subagents|sub agent|the objective|current objective|active goal|\
    this session|this turn|this reminder|this message|previous session|previous sessions|earlier sessions|\
    past conversations|previous conversations|session was|session is idle|current time|open tabs|visible files|\
    automatically generated|auto generated|automated message";
const WORKERS: &str = "agent|task|job|build|process|command|worker|run|timer";
const ENDINGS: &str = "finished|completed|has ended|exited|is complete|has failed|timed out";
const CONDUCT: &str = "you have used|you have been|you have not|you havent|you made|you called|you sent|\
    you stopped|you edited|you modified|you changed|you ran|you were|you still have|you are in|you are running|\
    you are approaching|you are repeating|you appear|you seem|your last|your previous|your context|\
    your turn|your todo";
const OF_THE_USER: &str = "user wants you|user asked|user has asked|user said|user prefers|user likes|\
    user dislikes|user uses|user works|user is away|user profile|user preferences|users request|\
    users message|tell the user|ask the user|inform the user|about the user|about this user";

const MANNERS: &str = "be|respond|reply|answer|think|reason|work|stay|act|speak|talk|maximize|maximise|\
    investigate|research|gather|explore|launch|prioritize|prioritise|focus|you|do not|never|only";
const EFFORT: &str = "effort|thorough|thoroughly|exhaustive|exhaustively|step by step|in parallel|terse|\
    tersely|concise|concisely|carefully|agents|your answer|your answers|your response|your responses|\
    your reply|your replies";

#[derive(Default)]
pub struct Voice {
    /// It says "I" or "we", asks, reports a fault or sets something to be built.
    pub is_personal: bool,
    /// In how many ways it speaks to the agent of its own run.
    pub run_cues: i8,
    /// It says how to work or answer, as a mode does. So may a person.
    pub sets_manner: bool,
}

impl Voice {
    pub fn of(text: &str) -> Self {
        let text = &text[..text.floor_char_boundary(READ)];
        let (mut voice, mut cues) = (Self::default(), [false; 6]);
        for sentence in text.split_inclusive(['.', '!', '?', ';', '\n']) {
            let wording = Wording::of(sentence);
            // What such a sentence names is a feature, even if it is a to-do list.
            if wording.opens_with(BUILDING) && !wording.has(STEERING) {
                voice.is_personal |= cues == [false; 6] && !voice.sets_manner;
                continue;
            }
            let found = [
                goes_on(&wording),
                wording.has(STEERING),
                wording.has(RUN) || wording.has(WORKERS) && wording.has(ENDINGS),
                wording.has(CONDUCT) || wording.opens_with("you have") && !wording.has("have to"),
                wording.has(OF_THE_USER),
                names_a_tool(&wording),
            ];
            voice.is_personal |= is_first_person(sentence)
                || found == [false; 6] && (wording.has(COURTESIES) || wording.has(COMPLAINTS));
            voice.sets_manner |= wording.opens_with(MANNERS) || wording.has(EFFORT);
            cues = std::array::from_fn(|at| cues[at] || found[at]);
        }
        Self { run_cues: cues.into_iter().map(i8::from).sum(), ..voice }
    }

    pub fn directs(&self) -> bool {
        self.run_cues > 0 || self.sets_manner
    }
}

/// It asks, or says "I" or "we" as a word on its own, unlike `-i` or `/me`.
pub fn is_first_person(text: &str) -> bool {
    text.split_whitespace().any(|piece| {
        let word = piece.trim_end_matches(['.', ',', '!']).replace(['\'', '’'], "").to_lowercase();
        piece.ends_with(['?', '？']) && piece.contains(char::is_alphabetic)
            || crate::text::cues::is_among(&word, FIRST_PERSON)
    })
}

fn goes_on(wording: &Wording) -> bool {
    wording
        .after_opening(GO_ON)
        .is_some_and(|rest| rest.is_empty() || Wording::of(rest).opens_with(GO_ON_WITH))
}

/// "Use `background_output`", or "call the memory tool".
fn names_a_tool(wording: &Wording) -> bool {
    let words: Vec<_> = wording.words().collect();
    words.windows(2).any(|pair| {
        ["use", "call"].contains(&pair[0]) && pair[1].contains('_') && !pair[1].ends_with("_case")
    }) || words.windows(4).any(|run| ["use", "call"].contains(&run[0]) && run[1] == "the" && run[3] == "tool")
}
