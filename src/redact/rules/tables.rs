//! A column of secrets in CSV, tab-separated or Markdown rows.

use super::named::{Name, is_name_byte};
use super::{first_line, head, line_before, value};
use crate::redact::name::{self, Kind};

const LONGEST_HALF_OF_HEADER: usize = 200;

/// The secrets below `name`, if it heads a column.
pub fn column(name: Name<'_>) -> Vec<&str> {
    let is_edge = |edge: Option<char>| matches!(edge, Some(',' | '|' | '\t'));
    let edges = [
        name.after.trim_start_matches([' ', '"']).chars().next(),
        name.before.trim_end_matches([' ', '"']).chars().last(),
    ];
    let Some(separator) =
        edges.into_iter().find(|&edge| is_edge(edge)).flatten().filter(|_| name.kind >= Kind::Token)
    else {
        return Vec::new();
    };
    let left = line_before(name.before, LONGEST_HALF_OF_HEADER);
    let right = first_line(head(name.after, LONGEST_HALF_OF_HEADER));
    let is_header = |half: &str| {
        // A comma with a space after it belongs to a sentence or to code.
        half.bytes().all(|byte| is_name_byte(byte) || b" \t,|\"".contains(&byte))
            && !half.contains(", ")
            && !half.contains("||")
    };
    if !is_header(left) || !is_header(right) || right.ends_with(',') || right.len() == LONGEST_HALF_OF_HEADER
    {
        return Vec::new();
    }
    let index = left.matches(separator).count();
    let separators = index + right.matches(separator).count();
    (name.after.lines().skip(1))
        .take_while(|row| row.matches(separator).count() == separators)
        .filter_map(|row| row.split(separator).nth(index))
        .map(|cell| cell.trim_matches([' ', '"', '`']))
        // Another header reads its own rows.
        .take_while(|cell| {
            !cell
                .split(' ')
                .any(|word| name::classify(word, "").is_some() && !value::looks_secret(name.kind, word))
        })
        .filter(|cell| !cell.contains(' ') && value::is_secret_string(name, cell))
        .collect()
}

#[cfg(test)]
mod tests {
    use crate::redact::examples::{caught, kept};

    #[test]
    fn columns() {
        caught(&[
            "user,password,token\nana,⟦swordfish⟧,{{alnum:12}}\nbo,{{alnum:8}},{{hex:20}}",
            "| User | Password |\n|---|---|\n| ana | `⟦hunter2⟧` |",
        ]);
        kept(&[
            "| Field | Password |\n|---|---|\n| rule | at least 12 characters |",
            "  password,\n  remember,",
        ]);
    }
}
