use super::*;

fn asked(home: &Home, key: &str, text: &str) -> String {
    differences(&home.load(), &home.config.preview(&changes(&[(key, text)])).unwrap()).join(", ")
}

#[test]
fn moving_memory_or_loosening_privacy_needs_the_user_even_behind_a_variable() {
    let block = json!({
        "apiKey": "old", "enabled": false, "saveMessages": false, "saveToolUse": false, "perTurn": "off",
        "redactPatterns": ["a", "b"], "disabledTools": ["setup"], "excludePaths": ["~"],
    });
    let variables = [
        ("HONCHO_API_KEY", "env"),
        ("HONCHO_URL", "http://127.0.0.1:1"),
        ("HONCHO_WORKSPACE", "w"),
        ("HONCHO_PEER_NAME", "ann"),
        ("HONCHO_AI_PEER", "bot"),
        ("HONCHO_ENABLED", "false"),
    ];
    for variables in [&[][..], &variables] {
        let home = Home::new(variables).with(ours(&block));
        for (key, text, phrase) in [
            ("baseUrl", "http://127.0.0.1:1/", "baseUrl to http://127.0.0.1:1"),
            ("apiKey", "new", "apiKey to another key"),
            ("apiKey", "", "apiKey to none"),
            ("workspace", "w", "workspace to w"),
            ("peerName", "ann", "peerName to ann"),
            ("aiPeer", "bot", "aiPeer to bot"),
            ("removeUserPrefix", "true", "removeUserPrefix to true"),
            ("enabled", "", "enabled to true"),
            ("saveMessages", "true", "saveMessages to true"),
            ("saveToolUse", "true", "saveToolUse to true"),
            ("shellApiKey", "true", "shellApiKey to true"),
            ("redactPatterns", "a", "redactPatterns to drop 1 pattern"),
            ("disabledTools", "[]", "disabledTools to drop honcho_setup"),
            (
                "excludePaths",
                "~/a",
                &format!(
                    "excludePaths to drop {}, and add {}",
                    home.folder.path().display(),
                    home.folder.path().join("a").display()
                ),
            ),
            ("localRetentionDays", "0", "localRetentionDays to 0"),
            ("perTurn", "context", "perTurn to context"),
            ("chatTemplate", "${HONCHO_API_KEY} {prompt}", "chatTemplate to ${HONCHO_API_KEY} {prompt}"),
        ] {
            assert_eq!(asked(&home, key, text), phrase);
        }
    }
}

#[test]
fn so_does_every_other_change_but_not_a_repeat() {
    let home =
        Home::new(&[]).with(ours(&json!({ "apiKey": "old", "shellApiKey": true, "redactPatterns": ["a"] })));
    for (key, text, phrase) in [
        ("enabled", "false", "enabled to false"),
        ("shellApiKey", "false", "shellApiKey to false"),
        ("redactPatterns", r#"["b", "a"]"#, "redactPatterns to add 1 pattern"),
        ("recallMode", "tools", "recallMode to tools"),
        ("observationMode", "directional", "observationMode to directional"),
        ("shellApiKey", "true", ""),
        ("apiKey", "old", ""),
    ] {
        assert_eq!(asked(&home, key, text), phrase);
    }
}

#[test]
fn uncovering_another_credential_needs_the_user() {
    let signed_in =
        file(&json!({ "oauth": { "accessToken": "token" }, "hosts": { "opencode": { "apiKey": "" } } }));
    assert_eq!(asked(&signed_in, "apiKey", ""), "apiKey to none, the credential to the saved sign-in");
    let shadowed = Home::new(&[("HONCHO_API_KEY", "env")]).with(signed_in.text());
    assert_eq!(asked(&shadowed, "apiKey", ""), "apiKey to none, the credential to the saved sign-in");
    let unset_today =
        file(&json!({ "hosts": { "opencode": { "workspace": "${LATER}", "apiKey": "${LATER}" } } }));
    assert_eq!(asked(&unset_today, "workspace", ""), "workspace to opencode");
    assert_eq!(asked(&unset_today, "apiKey", ""), "apiKey to none");
}

#[test]
fn the_model_cannot_save_a_reference() {
    for (key, text) in [
        ("baseUrl", "https://honcho.example.test/${HONCHO_API_KEY}"),
        ("apiKey", "${OTHER_SECRET}"),
        ("chatTemplate", "${HONCHO_API_KEY} {prompt}"),
        ("perTurn", "${HONCHO_API_KEY}"),
        ("excludePaths", r#"["~/\u0024{HONCHO_API_KEY}"]"#),
        ("sessions", r#"{"~/${HONCHO_API_KEY}": "a"}"#),
        ("sessions", r#"{"~": "${HONCHO_API_KEY}"}"#),
    ] {
        assert!(
            Change::set(key, text).unwrap_err().to_string().contains("only the user can save one"),
            "{text}"
        );
    }
}
