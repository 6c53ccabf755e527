//! Takes out of a prompt what OpenCode or another plugin put there without marking it.
//!
//! Plugins send prompts of their own, and join banners to the person's. Both begin with a label, in
//! brackets or as a tag, at the start of a line. Labels inside a code fence or another tag are the person's.

/// What plugins put between a banner and the prompt.
const RULE: &str = "\n\n---\n\n";
const LONGEST_LABEL: usize = 200;
/// Each label costs a search of the rest, so this keeps the time linear.
const MOST_LABELS: usize = 64;

/// Ends a prompt that a plugin sent, within an HTML comment.
const PLUGIN_MARKS: [&str; 2] = ["_INTERNAL_INITIATOR -->", "_INTERNAL_NOREPLY -->"];

/// A label with one of these runs of words is a program's.
const PROGRAM_NAMES: &[&str] = &[
    "agent usage reminder",
    "auto continu",
    "auto slash command",
    "autocontinu",
    "automated message",
    "automated prompt",
    "automatic message",
    "automatic prompt",
    "available skills",
    "background agent",
    "background job",
    "background task",
    "beads context",
    "beads guidance",
    "command instruction",
    "compaction context",
    "context injection",
    "dcp ",
    "directory context",
    "environment details",
    "extremely important",
    "honcho memory",
    "hook output",
    "injected ",
    "omo ",
    "prompt submit hook",
    "prunable tools",
    "pty exited",
    "ralph loop",
    "session context",
    "session recovered",
    "skill instruction",
    "supermemory",
    "system directive",
    "system instruction",
    "system message",
    "system note",
    "system notice",
    "system notification",
    "system reminder",
    "system update",
    "task notification",
    "todo continuation",
    "ultrawork",
];
/// Modes that need no further sign. Any other `…-mode` may be a feature that the person is building.
const KNOWN_MODES: [&str; 7] = ["analyze", "hyperplan", "plan", "research", "search", "team", "think"];
/// With one of these words a label is a program's if it is in capitals, or a tag of several words.
const PROGRAM_WORDS: [&str; 9] = [
    "auto",
    "automated",
    "continuation",
    "directive",
    "enforcer",
    "injection",
    "nudge",
    "reminder",
    "system",
];
/// With one of these it is a program's if a rule parts it from the prompt.
const BANNER_WORDS: [&str; 9] =
    ["banner", "context", "hook", "memories", "memory", "mode", "notice", "notification", "plugin"];
/// In a command's expansion, these hold what the person typed.
const WRAPPERS: [&str; 2] = ["user-request", "user-task"];

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Certain,
    Mode,
    /// Only beside a rule.
    Weak,
}

/// What is left of `text` for the person to have written.
pub fn without_injections(text: &str) -> String {
    if text.trim_end().lines().next_back().is_some_and(is_plugin_mark)
        || text.lines().next().is_some_and(is_plugin_mark)
    {
        return String::new();
    }
    let (mut kept, mut copied, mut at) = (Vec::new(), 0, 0);
    let (mut in_fence, mut labels) = (false, 0);
    while at < text.len() && labels < MOST_LABELS {
        let rest = &text[at..];
        let mut length = rest.find('\n').map_or(rest.len(), |end| end + 1);
        in_fence ^= rest.starts_with("```") || rest.starts_with("~~~");
        if let Some(label) = Label::at_start_of(rest).filter(|label| !in_fence && label.matters()) {
            labels += 1;
            match label.extent(&text[copied..at], rest) {
                Extent::Injected(end) => {
                    kept.push(&text[copied..at]);
                    length = end + rest[end..].bytes().take_while(u8::is_ascii_whitespace).count();
                    copied = at + length;
                }
                Extent::Own(end) => length = length.max(end),
            }
        }
        at += length;
    }
    if kept.is_empty() {
        return text.to_owned();
    }
    kept.push(&text[copied..]);
    let own: Vec<_> =
        kept.into_iter().map(without_rules).map(unwrapped).filter(|it| !it.is_empty()).collect();
    own.join("\n\n")
}

/// `opencode run -f` on 2.x appends each text file to the prompt.
pub fn without_attachments(text: &str) -> &str {
    let Some(end) = text.rfind("\n</file>") else { return text };
    let opens =
        |at: &usize| text[*at..].trim_start().lines().next().is_some_and(|line| line.ends_with("\">"));
    let first = text[..end].match_indices("\n\n<file name=\"").map(|(at, _)| at).find(opens);
    // Only another plugin's banner can follow the last file.
    first
        .filter(|_| without_injections(text[end + "\n</file>".len()..].trim()).is_empty())
        .map_or(text, |at| &text[..at])
}

fn is_plugin_mark(line: &str) -> bool {
    line.contains("<!-- ") && PLUGIN_MARKS.iter().any(|mark| line.trim_end().ends_with(mark))
}

fn without_rules(text: &str) -> &str {
    let mut text = text.trim();
    while let Some(rest) = text.strip_prefix("---\n").or_else(|| text.strip_suffix("\n---")) {
        text = rest.trim();
    }
    if text == "---" { "" } else { text }
}

fn unwrapped(text: &str) -> &str {
    let inside = |name| text.strip_prefix(&format!("<{name}>"))?.strip_suffix(&format!("</{name}>"));
    WRAPPERS.iter().find_map(inside).map_or(text, str::trim)
}

/// How many bytes a label governs.
enum Extent {
    Injected(usize),
    Own(usize),
}

struct Label<'a> {
    /// A tag's name, or all that stands between the brackets.
    name: &'a str,
    is_tag: bool,
    length: usize,
    sign: Option<Sign>,
}

impl<'a> Label<'a> {
    fn at_start_of(text: &'a str) -> Option<Self> {
        let is_tag = text.starts_with('<');
        let inside = text.strip_prefix(['<', '['])?;
        let end =
            inside.bytes().take(LONGEST_LABEL).position(|byte| byte == if is_tag { b'>' } else { b']' })?;
        let name = if is_tag { inside[..end].split_whitespace().next()? } else { &inside[..end] };
        let is_link = !is_tag && inside[end + 1..].starts_with(['(', '[']);
        let is_label = name.starts_with(char::is_alphabetic) && !name.contains('\n') && !is_link;
        is_label.then(|| Self { name, is_tag, length: end + 2, sign: sign_of(name, is_tag) })
    }

    fn matters(&self) -> bool {
        self.is_tag || self.sign.is_some()
    }

    /// `text` starts with this label, and follows `before`.
    fn extent(&self, before: &str, text: &str) -> Extent {
        let follows_rule = before.trim_end().ends_with("\n---") && before.ends_with("\n\n");
        if self.is_tag {
            let closing = format!("</{}>", self.name);
            let Some(end) = text.find(&closing).map(|at| at + closing.len()) else { return Extent::Own(0) };
            let is_ruled = follows_rule || text[end..].trim_start().starts_with("---\n");
            let is_prose = is_prose(text.get(self.length..end - closing.len()).unwrap_or_default());
            return match self.sign {
                Some(Sign::Certain) => Extent::Injected(end),
                Some(Sign::Mode) if is_ruled || is_prose => Extent::Injected(end),
                Some(Sign::Weak) if is_ruled && self.name.contains(['-', '_']) => Extent::Injected(end),
                _ => Extent::Own(end),
            };
        }
        let (is_first, body) = (before.trim().is_empty(), &text[self.length..]);
        let is_alone = body.is_empty() || body.starts_with(['\n', '\r']);
        let rule = text.find(RULE).map(|at| at + RULE.len());
        // Otherwise it is a line of a log, or a section of a settings file.
        if !(is_first || before.ends_with("\n\n") || is_alone) || is_table(body) {
            return Extent::Own(0);
        }
        match self.sign {
            _ if !is_first
                && !follows_rule
                && !before.ends_with("\n\n")
                && self.sign != Some(Sign::Certain) =>
            {
                Extent::Own(0)
            }
            Some(Sign::Certain) => {
                let closing = [format!("[/{}]", self.name), format!("[END {}]", self.name)];
                let closed = closing.iter().find_map(|closing| Some(text.find(closing)? + closing.len()));
                let says_it_all = body.starts_with("\n\n")
                    && self.name.split_once(": ").is_some_and(|(_, it)| is_prose(it));
                Extent::Injected(closed.or(says_it_all.then_some(self.length)).or(rule).unwrap_or(text.len()))
            }
            Some(Sign::Mode | Sign::Weak)
                if (is_alone || self.sign == Some(Sign::Mode)) && (follows_rule || rule.is_some()) =>
            {
                Extent::Injected(rule.unwrap_or(text.len()))
            }
            // A mode comes with a prompt.
            Some(Sign::Mode) if is_alone && !is_first => Extent::Injected(text.len()),
            Some(Sign::Mode) if is_alone => text
                .rfind("\n\n")
                .map_or(Extent::Own(0), |_| Extent::Injected(text.find("\n\n").unwrap_or_default())),
            _ => Extent::Own(0),
        }
    }
}

fn sign_of(name: &str, is_tag: bool) -> Option<Sign> {
    // What follows a colon or a dash is the message, which may speak of anything.
    let head = name.split([':', '—']).next().unwrap_or_default().split(" - ").next().unwrap_or_default();
    let lowercase = head.to_lowercase();
    let words: Vec<_> =
        lowercase.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let spaced = format!(" {} ", words.join(" "));
    let has = |table: &[&str]| words.iter().any(|word| table.contains(word));
    let is_shouted = !head.contains(char::is_lowercase);
    let is_marked = if is_tag { words.len() > 1 && (head.contains('-') || is_shouted) } else { is_shouted };
    if PROGRAM_NAMES.iter().any(|known| spaced.contains(&format!(" {known}")))
        || is_marked && has(&PROGRAM_WORDS)
    {
        Some(Sign::Certain)
    } else if words.len() > 1 && words.last() == Some(&"mode") {
        Some(if is_tag && has(&KNOWN_MODES) { Sign::Certain } else { Sign::Mode })
    } else {
        (has(&BANNER_WORDS) || has(&PROGRAM_WORDS)).then_some(Sign::Weak)
    }
}

/// A few words of a sentence, rather than a value or more markup.
fn is_prose(text: &str) -> bool {
    !text.trim_start().starts_with('<')
        && text.split_whitespace().filter(|word| word.contains(char::is_lowercase)).nth(2).is_some()
}

/// What follows a section's name in a settings file, or a tag in a log.
fn is_table(body: &str) -> bool {
    let mut lines = body.lines();
    let (same, next) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
    let is_setting = next.split_once('=').is_some_and(|(key, _)| !key.trim().contains(' '));
    if same.trim().is_empty() { is_setting } else { next.starts_with('[') }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_plugins_add_is_taken_out() {
        const OWN: &str = "Find the retry logic.";
        for text in [
            "[search-mode]\nSpare no effort.\n\n---\n\n{}",
            "[search-mode]\nSpare no effort.\n\n{}",
            "[search-mode]\nLook.\n\n[analyze-mode]\nThink.\n\nSTEPS:\n- read\n---\nMore.\n\n---\n\n{}",
            "[focus-mode] Stay on the task.\n\n---\n\n{}",
            "{}\n\n---\n\n[review-mode]\nBe strict.\n\nVery strict.",
            "{}\n\n[deep-mode]\nBe thorough.",
            "<ultrawork-mode>\n[CODE RED] Go.\n\n---\n\nOn.\n</ultrawork-mode>\n\n---\n\n\n\n---\n\n{}",
            "<turbo-mode>Work as fast as you can.</turbo-mode>\n{}",
            "{}\n<system-reminder>Mind the to-do list.</system-reminder>",
            "<system_reminder>One.</system_reminder> <goal-reminder>Two.</goal-reminder> {}",
            "<project-context>\nUses pnpm.\n</project-context>\n\n---\n\n{}",
            "[Plugin notice]\nThe index is stale.\n\n---\n\n{}",
            "[SYSTEM DIRECTIVE: keep every answer short]\n\n{}",
            "[OMO MONITOR OUTPUT]\nup\n[END OMO MONITOR OUTPUT]\n{}",
            "{}\n\n[SYSTEM REMINDER - 1M Context Window]\n\nYou have room.",
            "<command-instruction>\nDo it well.\n</command-instruction>\n\n<user-request>\n{}\n</user-request>",
        ] {
            assert_eq!(without_injections(&text.replace("{}", OWN)), OWN, "{text}");
        }
    }

    #[test]
    fn nothing_is_left_of_a_plugins_own_prompt() {
        for text in [
            "<system-reminder>Background job bg_17 has ended. Carry on without asking.</system-reminder>",
            "[SYSTEM DIRECTIVE: OH-MY-OPENCODE - TODO CONTINUATION]\n\nTasks remain.\n\n[Status: 1/3 completed]",
            "[BACKGROUND TASK COMPLETED] Task \"scan\" finished in 3s.",
            "[RALPH LOOP - ITERATION 2/10]\n\nNot done yet.\n\nOriginal task:\nPort it.",
            "[session recovered - continuing previous task]",
            "[AUTO-CONTINUE] Go on with the next step.",
            "Go on with the plan.\n<!-- OMO_INTERNAL_INITIATOR -->",
            "<pty_exited>\nID: pty_1\n</pty_exited>",
        ] {
            assert_eq!(without_injections(text), "", "{text}");
        }
    }

    #[test]
    fn the_persons_own_markup_stays() {
        for text in [
            "<context>\nWe use pnpm.\n</context>\n\n---\n\n<task>Fix the build.</task>",
            "<project_context>We use pnpm.</project_context>\nFix the build.",
            "<config>\n<system-message>Hello</system-message>\n</config>",
            "<dark-mode>true</dark-mode> is ignored",
            "# Plan\n\n---\n\n[ ] one\n[x] two\n\n---\n\n[docs](https://example.test)",
            "[WIP] cart\n\n---\n\nIt still fails.",
            "[dark-mode] The toggle is broken.",
            "[dark-mode]\nThe toggle is broken.",
            "My settings:\n\n[dark-mode]\nenabled = true\n\n---\n\nWhy is it off?",
            "[SYSTEM] disk full\n[SYSTEM] halting\n\nWhat happened?",
            "[reminder] I prefer tabs.",
            "What does <system-reminder>this</system-reminder> mean?",
            "It sent this:\n```\n<system-reminder>Go on.</system-reminder>\n[search-mode]\n```\nWhy?",
            "<system-reminder> is a tag that I keep seeing.",
        ] {
            assert_eq!(without_injections(text), text);
        }
    }

    #[test]
    fn attached_files_are_cut_off() {
        let file = "\n\n<file name=\"notes.txt\">\nOne.\n</file>\nTwo.\n</file>";
        for rest in [file.to_owned(), file.repeat(2), format!("{file}\n\n---\n\n[search-mode]\nLook.")] {
            assert_eq!(without_attachments(&format!("Summarise.{rest}")), "Summarise.");
        }
        let own = format!("Is this valid?{file}\nThe parser says no.");
        assert_eq!(without_attachments(&own), own);
    }
}
