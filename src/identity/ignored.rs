//! Whether a repository ignores a folder, by git's own rules.

use std::path::Path;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder, Glob};

use super::checkout::Checkout;

/// A name that no rule singles out, to learn whether all of a folder's content is ignored.
const ANY_FILE: &str = "any-file-7f3a9c";

/// `folder` is inside `checkout`, with its symlinks resolved.
pub fn is_ignored(checkout: &Checkout, folder: &Path, home: Option<&Path>) -> bool {
    let Some(inside) = folder.strip_prefix(&checkout.top).ok().filter(|inside| inside.iter().count() > 0)
    else {
        return false;
    };
    let mut at = checkout.top.clone();
    // Weakest first.
    let mut rules: Vec<_> = checkout.exclude_files(home).iter().map(|file| read(&at, file)).collect();
    rules.push(read(&at, &at.join(".gitignore")));
    for part in inside {
        at.push(part);
        if deciding(&rules, &at, true).is_ignore() {
            return true;
        }
        rules.push(read(&at, &at.join(".gitignore")));
    }
    // A bare `*` from above is the start of a list of exceptions, which lets this folder through.
    let empties = |glob: &Glob| {
        glob.original().ends_with("/*")
            || glob.original().ends_with("/**")
            || glob.original() == "*" && glob.from().is_some_and(|file| file.parent() == Some(&at))
    };
    matches!(deciding(&rules, &at.join(ANY_FILE), false), Match::Ignore(glob) if empties(glob))
}

fn read(base: &Path, file: &Path) -> Gitignore {
    let mut builder = GitignoreBuilder::new(base);
    // Like git, this passes over a missing file and a faulty line.
    builder.add(file);
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

fn deciding<'a>(rules: &'a [Gitignore], path: &Path, is_folder: bool) -> Match<&'a Glob> {
    let mut matches = rules.iter().rev().map(|rules| rules.matched(path, is_folder));
    matches.find(|found| !found.is_none()).unwrap_or(Match::None)
}
