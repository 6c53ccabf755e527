use super::*;

#[test]
fn the_manual_holds_the_table_of_settings() {
    let code = |words: &[&str]| words.iter().map(|word| format!("`{word}`")).collect::<Vec<_>>().join(", ");
    let rows = SETTINGS.iter().map(|setting| {
        let default = match setting.default {
            "" => "none".into(),
            text if text.contains('\n') => "built in".into(),
            text => code(&[text]),
        };
        let values = match setting.kind {
            kind::Kind::Choice(words) => format!(" One of {}.", code(words)),
            kind::Kind::Number(least, most) => format!(" From {least} to {most}."),
            _ => String::new(),
        };
        format!(
            "| `{}` | {default} | {}{values} | {} |",
            setting.key,
            setting.meaning,
            code(setting.variables)
        )
    });
    let expected: Vec<_> = rows.collect();
    let manual = include_str!("../../../docs/configuration.md");
    let table = manual.lines().skip_while(|line| !line.starts_with("| Key | Default |")).skip(2);
    let found: Vec<_> = table.take_while(|line| !line.is_empty()).collect();
    assert!(found == expected, "docs/configuration.md should hold:\n{}", expected.join("\n"));
}

#[test]
fn a_sentence_keeps_the_case_of_every_setting() {
    for setting in &crate::config::SETTINGS {
        assert!(crate::text::sentence(&format!("{} is set", setting.key)).starts_with(setting.key));
    }
}
