//! A name in brackets or a tag, and how far it alone points to a program.

use crate::text::cues::{Wording, is_among};

const LONGEST: usize = 200;

/// What plugins and hosts emit, and nobody takes for a topic. A name may go on after one of these.
const EMITTED: &str = "agent usage reminder|auto continu|auto slash command|autocontinu|automated message|\
    automated prompt|automatic message|automatic prompt|available skills|beads context|beads guidance|\
    command instruction|compaction context|context injection|dcp |directory context|honcho memory|hook output|\
    injected |omo |peer message|prompt submit hook|prunable tools|pty exited|ralph loop|session recovered|\
    skill instruction|supermemory|system directive|system reminder|task notification|teammate message|\
    todo continuation|ultrawork";
/// Plugins emit these too, but a person might choose them.
const SHARED: &str =
    "background agent|background job|background task|environment details|extremely important";
/// A tag that ends so holds what only a program supplies.
const SUPPLIES: &str = "memories|recall|continuation|nudge|enforcer";

/// Kinds of message to the agent.
const NOTICES: &str = "reminder|notice|notification|directive|nudge|continuation|enforcer|injection";
/// Who sends one.
const SENDERS: &str = "system|auto|automated|automatic|autopilot|hook|plugin|memory|memories|scheduler|\
    heartbeat|watchdog|supervisor|orchestrator|harness";
/// The parts of an agent's run, and words that go with them.
const MACHINERY: &str = "agent|agents|subagent|background|task|tasks|job|jobs|todo|todos|goal|loop|iteration|\
    session|context|window|token|tokens|budget|limit|usage|compaction|checkpoint|tool|skill|trigger|idle|\
    message|note|instruction|instructions|update|status|user|all|relevant|recalled|retrieved|persistent|long|term";
const EVENTS: &str = "complete|completed|finished|ended|exited|result|detected|triggered|warning|alert|\
    reached|exceeded|low|recovered|restored|resume|resumed|retry|retrying|interrupted|loaded";
/// A message with one of these starts a turn of its own, so no prompt comes with it.
const TURN_STARTERS: &str = "continue|continuation|autocontinue|loop|iteration|complete|completed|finished|\
    ended|exited|recovered|retry|retrying|background";
/// With these people head the parts of their own prompts.
const HEADINGS: &str = "bug|constraints|criteria|example|examples|feature|format|goal|goals|guidelines|\
    important|instructions|issue|note|notes|plan|prompt|question|request|requirements|role|rules|spec|steps|\
    story|task|todo|urgent";

const SWITCHED_ON: &str = "active|activated|enabled|engaged|on";
const AGENT_MODES: &str = "analyze|hyperplan|plan|research|search|team|think";
const PRODUCT_MODES: &str =
    "dark|light|night|offline|maintenance|guest|demo|kiosk|edit|fullscreen|portrait|landscape";

/// Each is worth its number, of the three points that make a passage a program's.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Sign {
    /// `[Checkout]`, `<task>`.
    Heading = 0,
    /// Spelt as programs spell, and as some people do: `[AUTO-SAVE]`, `<design-system>`.
    Spelling = 1,
    /// `[REMINDER]`, `<system>`, `[deep-mode]`.
    Suggestive = 2,
    /// `[CONTEXT WINDOW WARNING]`, `<goal-reminder>`, `[TERSE MODE ACTIVE]`.
    Likely = 3,
    /// Whatever it says.
    Certain = 4,
}

pub struct Label<'a> {
    /// A tag's name, or all that stands between the brackets.
    pub name: &'a str,
    pub is_tag: bool,
    pub length: usize,
    pub sign: Sign,
    words: Vec<String>,
}

impl<'a> Label<'a> {
    pub fn at_start_of(text: &'a str) -> Option<Self> {
        let is_tag = text.starts_with('<');
        let inside = text.strip_prefix(['<', '['])?;
        let end = inside.bytes().take(LONGEST).position(|byte| byte == if is_tag { b'>' } else { b']' })?;
        let name = if is_tag { inside[..end].split_whitespace().next()? } else { &inside[..end] };
        let after = &inside[end + 1..];
        let is_link = !is_tag && after.starts_with(['(', '[']);
        if !name.starts_with(char::is_alphabetic) || name.contains('\n') || is_link {
            return None;
        }
        let mut label = Self { name, is_tag, length: end + 2, sign: Sign::Heading, words: Vec::new() };
        let words = label.head().split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        label.words = words.map(str::to_lowercase).collect();
        label.sign = label.weigh(after.starts_with(' '));
        Some(label)
    }

    /// What follows a colon or a dash is the message, which may speak of anything.
    fn head(&self) -> &'a str {
        self.name.split([':', '—']).next().unwrap_or_default().split(" - ").next().unwrap_or_default()
    }

    pub fn message(&self) -> &'a str {
        &self.name[self.head().len()..]
    }

    pub fn has_several_words(&self) -> bool {
        self.words.len() > 1
    }

    pub fn is_mode(&self) -> bool {
        match self.words.as_slice() {
            [.., mode, state] if mode == "mode" => is_among(state, SWITCHED_ON),
            [.., mode] => mode == "mode" && (self.has_several_words() || !self.message().is_empty()),
            [] => false,
        }
    }

    pub fn starts_a_turn(&self) -> bool {
        !self.is_mode() && Wording::of(self.name).has(TURN_STARTERS)
    }

    fn has(&self, table: &str) -> bool {
        self.words.iter().any(|word| is_among(word, table))
    }

    fn ends_with(&self, table: &str) -> bool {
        self.words.last().is_some_and(|word| is_among(word, table))
    }

    /// `is_inline` if text follows on the same line, as it does a topic.
    fn weigh(&self, is_inline: bool) -> Sign {
        let spaced = format!(" {} ", self.words.join(" "));
        let is_named = |table: &str| table.split('|').any(|name| spaced.contains(&format!(" {name}")));
        let (head, is_compound) = (self.head(), self.has_several_words());
        let is_shouted = head.contains(char::is_uppercase) && !head.contains(char::is_lowercase);
        let is_identifier = is_compound && !head.contains(' ');
        let is_formal = is_shouted || is_identifier;
        if is_named(EMITTED) {
            return if self.is_tag || is_shouted || !is_inline { Sign::Certain } else { Sign::Likely };
        }
        if self.is_mode() {
            return match (self.has(SWITCHED_ON), is_formal) {
                _ if self.has(PRODUCT_MODES) => Sign::Heading,
                (true, true) => Sign::Likely,
                (false, true) if self.has(AGENT_MODES) => Sign::Likely,
                (false, false) => Sign::Spelling,
                _ => Sign::Suggestive,
            };
        }
        let is_of_the_run =
            |word: &String| [NOTICES, SENDERS, MACHINERY, EVENTS].iter().any(|it| is_among(word, it));
        let is_machinery = is_compound && self.words.iter().all(is_of_the_run);
        let is_counted =
            self.has("loop|iteration|continuation|retry") && head.contains(|c: char| c.is_ascii_digit());
        let is_recall = is_machinery
            && (self.has("recalled|retrieved") || self.has("memory") && self.has("context|relevant"));
        // The last word is what a label names: a notification system is a feature.
        let is_report = self.ends_with(NOTICES) || self.has(EVENTS) && (self.is_tag || self.words.len() > 2);
        if self.is_tag && is_compound && (self.ends_with(SUPPLIES) || is_recall) {
            Sign::Certain
        } else if is_formal
            && (is_machinery && (is_report || is_recall || self.has("memories")) || is_counted)
            || self.is_tag && spaced == " session context "
        {
            Sign::Likely
        } else if is_named(SHARED)
            || self.ends_with(NOTICES)
            || is_machinery && (self.has(SENDERS) || self.has(EVENTS))
            || if is_compound {
                self.ends_with("context|memory|memories|hook|plugin|banner")
            } else {
                self.has(SENDERS)
            }
        {
            Sign::Suggestive
        } else if (is_formal || is_machinery || self.has(SENDERS)) && !self.ends_with(HEADINGS) {
            Sign::Spelling
        } else {
            Sign::Heading
        }
    }
}
