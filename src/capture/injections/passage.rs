//! How far the text under a label reaches, and whose it is.

use super::label::{Label, Sign};
use crate::capture::voice::Voice;

/// What plugins put between a banner and the prompt.
const RULE: &str = "\n\n---\n\n";
/// The points that make a passage a program's. In doubt it is the person's, as lost words are the worse fault.
const ENOUGH: i8 = 3;
/// Each is read for its voice, so this bounds the work.
const MOST_PARAGRAPHS: usize = 64;

/// How many bytes a label governs.
pub enum Extent {
    Injected(usize),
    Own(usize),
}

pub struct Passage<'a> {
    pub label: Label<'a>,
    /// From the label to the end of the prompt.
    pub text: &'a str,
    /// Since the start of the prompt, or the last injection.
    pub before: &'a str,
    /// The person has used labels of their own.
    pub follows_headings: bool,
}

impl Passage<'_> {
    pub fn extent(&self) -> Extent {
        let body = &self.text[self.label.length..];
        if self.label.is_tag {
            let closing = format!("</{}>", self.label.name);
            let Some(length) = body.find(&closing) else { return Extent::Own(0) };
            let end = self.label.length + length + closing.len();
            let is_injected = self.is_a_programs(&body[..length], end);
            return if is_injected { Extent::Injected(end) } else { Extent::Own(end) };
        }
        let is_alone = body.is_empty() || body.starts_with(['\n', '\r']);
        let is_set_off = self.is_first() || self.before.ends_with("\n\n");
        // Otherwise it is a line of a log, or a section of a settings file.
        if !(is_set_off || is_alone && self.label.sign >= Sign::Likely) || is_table(body) {
            return Extent::Own(0);
        }
        let end = self.end_of_brackets();
        let is_injected = self.is_a_programs(&self.text[self.label.length..end], end);
        if is_injected { Extent::Injected(end) } else { Extent::Own(0) }
    }

    fn is_first(&self) -> bool {
        self.before.trim().is_empty()
    }

    /// Weighs the label, the way that `body` opens, and what stands around them.
    fn is_a_programs(&self, body: &str, end: usize) -> bool {
        let Self { label, before, .. } = self;
        if label.sign == Sign::Certain {
            return true;
        }
        let (after, is_empty) = (self.text[end..].trim_start(), body.trim().is_empty());
        let is_whole = self.is_first() && after.is_empty();
        let opening = body.trim_start().split("\n\n").next().unwrap_or_default();
        let said = if is_empty && is_whole { label.name } else { label.message() };
        let voice = Voice::of(&[said, opening].join("\n"));
        let is_ruled = before.trim_end().ends_with("\n---") || after.starts_with("---\n");
        let is_among_headings =
            self.follows_headings || Label::at_start_of(after).is_some_and(|next| next.sign == Sign::Heading);
        let is_casual = !label.is_tag && body.trim_start().starts_with(char::is_lowercase);
        let evidence = [
            (label.is_mode() && voice.sets_manner, 2),
            (is_ruled && label.has_several_words() && label.sign >= Sign::Suggestive, 1),
            // People do not put all that they have to say in brackets.
            (!label.is_tag && is_empty && is_whole && label.has_several_words(), 2),
            (voice.is_personal || is_casual && !voice.directs(), -2),
            // A mode comes with a prompt.
            (label.is_mode() && is_whole, -2),
            // They are quoting it.
            (before.trim_end().ends_with(':'), -2),
            (is_among_headings && label.sign < Sign::Likely, -1),
        ];
        let points: i8 = evidence.iter().filter(|(holds, _)| *holds).map(|(_, points)| points).sum();
        // Under a heading of their own, people steer the agent too.
        let cues = if label.sign == Sign::Heading { voice.run_cues.min(1) } else { voice.run_cues };
        label.sign as i8 + cues + points >= ENOUGH
    }

    /// Brackets seldom say where their text ends.
    fn end_of_brackets(&self) -> usize {
        let Self { label, text, .. } = self;
        let closings = [format!("[/{}]", label.name), format!("[END {}]", label.name)];
        if let Some(end) = closings.iter().find_map(|closing| Some(text.find(closing)? + closing.len())) {
            return end;
        }
        let body = &text[label.length..];
        let says_it_all =
            body.starts_with("\n\n") && label.message().strip_prefix(": ").is_some_and(is_prose);
        if says_it_all {
            return label.length;
        }
        let rule = text.find(RULE);
        let is_sure = label.sign == Sign::Certain || label.sign == Sign::Likely && label.is_mode();
        let starts_a_turn = label.starts_a_turn();
        if is_sure && (rule.is_some() || starts_a_turn) {
            return rule.unwrap_or(text.len());
        }
        let text = &text[..rule.unwrap_or(text.len())];
        let expects_prompt = self.is_first() && rule.is_none() && !starts_a_turn;
        let first = text.len() - text[label.length..].trim_start().len();
        let is_bare_switch = label.is_mode() && label.sign >= Sign::Likely && body.starts_with('\n');
        if expects_prompt && is_bare_switch && !text[first..].contains('\n') && !Voice::of(body).directs() {
            return label.length;
        }
        let mut paragraphs =
            text[first..].match_indices("\n\n").map(|(at, _)| first + at).take(MOST_PARAGRAPHS);
        let resumes = |&at: &usize| {
            let paragraph = text[at..].trim_start().split("\n\n").next().unwrap_or_default();
            !text[..at].ends_with(':')
                && is_the_persons(paragraph, expects_prompt, text[at..].trim() == paragraph)
        };
        let last_line = || {
            let at = first + text[first..].rfind('\n')?;
            let (line, voice) = (text[at..].trim_start(), Voice::of(&text[at..]));
            let is_request = voice.is_personal || label.is_mode();
            (expects_prompt && is_request && !voice.directs() && !is_laid_out(line)).then_some(at)
        };
        paragraphs.find(resumes).or_else(last_line).unwrap_or(text.len())
    }
}

/// Whether a paragraph that follows a program's is no longer part of it.
fn is_the_persons(paragraph: &str, expects_prompt: bool, is_last: bool) -> bool {
    if let Some(label) = Label::at_start_of(paragraph) {
        return expects_prompt || label.sign == Sign::Heading && label.message().is_empty();
    }
    let voice = Voice::of(paragraph);
    if is_laid_out(paragraph) {
        expects_prompt && (paragraph.starts_with('#') || voice.is_personal) && !voice.directs()
    } else {
        voice.is_personal && (expects_prompt || voice.run_cues == 0)
            || expects_prompt && voice.run_cues == 0 && (is_last || !voice.sets_manner)
    }
}

/// As a template is: a list, with or without a title, or an order in capitals.
fn is_laid_out(paragraph: &str) -> bool {
    let first = paragraph.lines().next().unwrap_or_default();
    let is_shouted = |word: &str| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_uppercase());
    first.starts_with(['-', '*', '#'])
        || first.ends_with(':') && first.split(' ').count() <= 3
        || first.split(' ').take(2).filter(|word| is_shouted(word)).count() == 2
}

/// A few words of a sentence, rather than a name.
fn is_prose(text: &str) -> bool {
    text.split_whitespace().filter(|word| word.contains(char::is_lowercase)).nth(2).is_some()
}

/// What follows a section's name in a settings file, or a tag in a log.
fn is_table(body: &str) -> bool {
    let mut lines = body.lines();
    let (same, next) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
    let is_setting = next.split_once('=').is_some_and(|(key, _)| !key.trim().contains(' '));
    if same.trim().is_empty() { is_setting } else { next.starts_with('[') }
}
