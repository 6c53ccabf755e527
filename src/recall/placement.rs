//! Where each block of recalled memory goes in the history that a request carries.

use std::collections::{HashMap, HashSet};

/// The text that follows each of `prompts`, given `blocks` by the prompt that they came with.
///
/// If a block's prompt was undone, its facts still count as given, so it follows the next prompt
/// instead. The hosts' ids sort by time.
pub fn place(mut blocks: Vec<(&str, String)>, prompts: &[String]) -> HashMap<String, String> {
    let present: HashSet<&str> = prompts.iter().map(String::as_str).collect();
    let mut placed = HashMap::<String, String>::new();
    blocks.sort();
    for (own, block) in blocks {
        let next = || prompts.iter().map(String::as_str).find(|later| *later > own);
        let Some(prompt) = present.get(own).copied().or_else(next) else { continue };
        placed
            .entry(prompt.to_owned())
            .and_modify(|text| *text = format!("{text}\n{block}"))
            .or_insert(block);
    }
    placed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_follows_its_prompt_or_else_the_next() {
        let cases = [
            (&["1", "2", "3"][..], &[("1", "one"), ("3", "three")][..]),
            (&["2", "3"], &[("2", "one"), ("3", "three")]),
            (&["3", "4"], &[("3", "one\nthree")]),
            (&["1", "2"], &[("1", "one")]),
            (&[], &[]),
        ];
        for (prompts, expected) in cases {
            let prompts: Vec<_> = prompts.iter().map(ToString::to_string).collect();
            let expected = expected.iter().map(|(id, text)| (id.to_string(), text.to_string())).collect();
            assert_eq!(place(vec![("3", "three".into()), ("1", "one".into())], &prompts), expected);
        }
    }
}
