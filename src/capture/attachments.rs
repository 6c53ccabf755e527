//! Cuts out the text files that `opencode run -f` on 2.x appends to the prompt.

use std::borrow::Cow;

const OPENING: &str = "<file name=\"";
const CLOSING: &str = "\n</file>";

/// A file may hold either tag, so all goes from the first that opens to the last that closes.
pub fn without_attachments(text: &str) -> Cow<'_, str> {
    let Some((files, after)) = text.rsplit_once(CLOSING) else { return text.into() };
    let opens = |&at: &usize| {
        (at == 0 || files[..at].ends_with("\n\n"))
            && files[at..].lines().next().is_some_and(|line| line.ends_with("\">"))
    };
    // A person who types the tags closes them tightly, and goes straight on with a sentence.
    let is_typed = !files.ends_with('\n')
        && after
            .strip_prefix('\n')
            .is_some_and(|line| line.starts_with(|c: char| c.is_alphabetic() || c == '`'));
    match files.match_indices(OPENING).map(|(at, _)| at).find(opens) {
        Some(start) if !is_typed => {
            [text[..start].trim_end(), after.trim_start()].join("\n\n").trim().to_owned().into()
        }
        _ => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use crate::capture::text::{Part, typed};

    fn own(text: &str) -> String {
        typed(&[Part::shown(text.to_owned())], true)
    }

    #[test]
    fn a_file_is_cut_whatever_follows_it() {
        let file = "<file name=\"a\">\nOne.\n\n</file>";
        for gap in ["", " ", "\n", "\n\n"] {
            assert_eq!(own(&format!("Sum.\n\n{file}{gap}In French.")), "Sum.\n\nIn French.");
            assert_eq!(own(&format!("Sum.\n\n{file}{gap}<memory_context>\ntabs\n</memory_context>")), "Sum.");
        }
        assert_eq!(own("Sum.\n\n<file name=\"a\">\nOne.\n</file>\n\nIn French."), "Sum.\n\nIn French.");
        assert_eq!(own(file), "");
    }

    #[test]
    fn attached_files_are_cut_off() {
        let file = "\n\n<file name=\"notes.txt\">\nOne.\n</file>\nTwo.\n</file>";
        for rest in [file.to_owned(), file.repeat(2), format!("{file}\n\n---\n\n[search-mode]\nLook.")] {
            assert_eq!(own(&format!("Summarise.{rest}")), "Summarise.");
        }
        let markup = format!("Is this valid?{file}\nThe parser says no.");
        assert_eq!(own(&markup), markup);
    }
}
