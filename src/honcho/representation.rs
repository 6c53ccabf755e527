//! Reads the facts out of Honcho's representation text.

use std::collections::HashSet;

/// Each fact once, with its time if it has one, newest first within its section. Premises and sources are left out.
pub fn facts(representation: &str) -> Vec<(String, Option<i64>)> {
    let mut sections: Vec<Vec<(String, Option<i64>)>> = vec![Vec::new()];
    // Content is not escaped, so a line that starts nothing continues the fact before it.
    let mut open = false;
    for line in representation.lines().filter(|line| !line.trim().is_empty()) {
        let Some(section) = sections.last_mut() else { break };
        if let Some((fact, time)) = start_of_fact(line) {
            section.push((fact.to_owned(), time));
            open = true;
        } else if line.starts_with("## ") && (line.ends_with(" Observations") || line == "## Contradictions")
        {
            sections.push(Vec::new());
            open = false;
        } else if line.starts_with("   Premises:") || line.starts_with("   **") {
            open = false;
        } else if let Some((fact, _)) = section.last_mut().filter(|_| open) {
            fact.push('\n');
            fact.push_str(line);
        } else if !line.starts_with("   ") {
            section.push((line.to_owned(), None));
        }
    }
    let mut seen = HashSet::new();
    sections
        .into_iter()
        .flat_map(|facts| facts.into_iter().rev())
        .filter(|(fact, _)| seen.insert(fact.clone()))
        .collect()
}

fn start_of_fact(line: &str) -> Option<(&str, Option<i64>)> {
    if line.starts_with(" **Pattern**") || line.starts_with(" **CONTRADICTION**") {
        return line.split_once(": ").map(|(_, fact)| (fact, None));
    }
    let (time, fact) = line.strip_prefix('[')?.split_once("] ")?;
    Some((fact, Some(crate::clock::parse(&format!("{time}Z"))?)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_every_section() {
        let text = "## Explicit Observations\n\n[2025-03-04 05:06:07] old\n[2025-03-04 05:06:08] two\n## lines\n\
            [2025-03-04 05:06:09] old\n\n## Deductive Observations\n\n[2025-03-04 05:06:07] deduced\n   Premises:\n   \
            - p1\n\n\n## Inductive Observations\n\n **Pattern** [high]: habit\n   **Type**: preference\n   \
            **Sources**:\n   - s1\n\n\n## Contradictions\n\n **CONTRADICTION**: clash\n   \
            **Conflicting statements**:\n   - s1\n\n";
        let (facts, times): (Vec<_>, Vec<_>) = super::facts(text).into_iter().unzip();
        assert_eq!(times[0], crate::clock::parse("2025-03-04T05:06:09Z"));
        assert_eq!(facts, ["old", "two\n## lines", "deduced", "habit", "clash"]);
        assert!(super::facts("").is_empty());
    }
}
