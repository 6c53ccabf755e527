//! Reads the facts out of Honcho's representation text.

use std::collections::HashSet;

/// Each fact once, newest first within its section. Premises and sources are left out.
pub fn facts(representation: &str) -> Vec<String> {
    let mut sections: Vec<Vec<String>> = vec![Vec::new()];
    // Content is not escaped, so a line that starts nothing continues the fact before it.
    let mut open = false;
    for line in representation.lines().filter(|line| !line.trim().is_empty()) {
        let Some(section) = sections.last_mut() else { break };
        if let Some(fact) = start_of_fact(line) {
            section.push(fact.to_owned());
            open = true;
        } else if line.starts_with("## ") && (line.ends_with(" Observations") || line == "## Contradictions")
        {
            sections.push(Vec::new());
            open = false;
        } else if line.starts_with("   Premises:") || line.starts_with("   **") {
            open = false;
        } else if let Some(fact) = section.last_mut().filter(|_| open) {
            fact.push('\n');
            fact.push_str(line);
        } else if !line.starts_with("   ") {
            section.push(line.to_owned());
        }
    }
    let mut seen = HashSet::new();
    sections
        .into_iter()
        .flat_map(|facts| facts.into_iter().rev())
        .filter(|f| seen.insert(f.clone()))
        .collect()
}

fn start_of_fact(line: &str) -> Option<&str> {
    if line.starts_with(" **Pattern**") || line.starts_with(" **CONTRADICTION**") {
        return line.split_once(": ").map(|(_, fact)| fact);
    }
    let (time, fact) = line.strip_prefix('[')?.split_once("] ")?;
    time.parse::<jiff::civil::DateTime>().is_ok().then_some(fact)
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
        assert_eq!(super::facts(text), ["old", "two\n## lines", "deduced", "habit", "clash"]);
        assert!(super::facts("").is_empty());
    }
}
