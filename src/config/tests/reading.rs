use super::*;

const OWN: &str = "https://honcho.example.test";

#[test]
fn a_missing_file_is_a_new_install_and_stays_missing() {
    let home = Home::new(&[]);
    let settings = home.load();
    assert!(!settings.configured() && settings.observation_mode_stamped && settings.remove_user_prefix);
    assert!(settings.enabled && !settings.shell_api_key && settings.problems().is_empty());
    assert_eq!(settings.recall_timeout.as_millis(), 2000);
    assert_eq!(fs::read_dir(home.folder.path()).unwrap().count(), 0);
}

#[test]
fn the_same_text_gives_the_same_settings_and_no_edit_is_missed() {
    let home = Home::new(&[]).with(r#"{"peerName":"ann"}"#);
    assert!(Arc::ptr_eq(&home.load(), &home.load()));
    let time = home.config.path().metadata().unwrap().modified().unwrap();
    home.write(r#"{"peerName":"bob"}"#);
    fs::File::options().write(true).open(home.config.path()).unwrap().set_modified(time).unwrap();
    assert_eq!(home.load().peer_name, "bob");
}

#[test]
fn a_file_as_people_save_it_reads_as_the_clean_one() {
    let clean = r#"{
  "apiKey": "key-1234", "baseUrl": "https://honcho.example.test",
  "hosts": { "opencode": { "saveToolUse": false, "perTurn": "chat", "maxConclusions": 5, "disabledTools": ["honcho_chat"] } }
}"#;
    let read = |content: &[u8]| {
        let settings = Home::new(&[]).with(content).load();
        format!("{settings:?} {:?} {:?}", credential(&settings), settings.problems())
    };
    let expected = read(clean.as_bytes());
    for (from, to) in [
        ("{\n", "\u{feff}{\n"),
        ("\n", "\r\n"),
        ("{\n", "// mine\n{ /* \"apiKey\": \"old\" */\n"),
        (" } }", ", }, },"),
        ("false", "\" False \""),
        ("\"chat\"", "\" CHAT\""),
        ("key-1234", " key-1234\\n"),
        ("\"apiKey\"", "\" apiKey \""),
        ("\"apiKey\"", "\"apiKey\": \"first\", \"peerName\": null, \"apiKey\""),
        (".test", ".test/"),
        (".test", ".TEST:443/v3/"),
        (": 5", ": \"5\""),
        (": 5", ": 5.0"),
        ("[\"honcho_chat\"]", "\"Chat\""),
    ] {
        assert!(clean.contains(from));
        assert_eq!(read(clean.replace(from, to).as_bytes()), expected, "{to}");
    }
    let utf16: Vec<_> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(&utf16), expected);
    for empty in ["", " \r\n", "\u{feff}", "// later"] {
        assert_eq!(read(empty.as_bytes()), read(b"{}"), "{empty}");
    }
}

#[test]
fn a_file_that_cannot_be_read_is_named_with_its_fault_and_left_alone() {
    for (content, cause) in [
        (&b"{\n  \"apiKey\": \"key-1234\",\n  \"peerName\": ann\n}"[..], "line 3, column 15"),
        (b"{\"apiKey\": \"key-1234\"\n \"peerName\": \"ann\"}", "expected comma"),
        (b"{\"apiKey\": \"key-1234", "line 1"),
        (b"[]", "must be an object"),
        (b"{\"hosts\": {\"opencode\": false}}", "hosts.opencode of"),
        (b"{\"peerName\": \"Jos\xe9\"}", "save it as UTF-8"),
        (&vec![b'['; 100_000], "line 1"),
        (&vec![b' '; 5 << 20], "larger than 4 MB"),
    ] {
        let home = Home::new(&[]).with(content);
        let error = home.error();
        assert!(
            error.contains(cause) && error.contains("config.json") && !error.contains("key-1234"),
            "{error}"
        );
        assert!(home.config.apply(&changes(&[("peerName", "bob")])).is_err());
        assert!(fs::read(home.config.path()).unwrap() == content);
    }
}

#[test]
fn an_unusable_privacy_setting_is_an_error() {
    for (key, value) in [
        ("enabled", json!("nope")),
        ("enabled", json!(0)),
        ("enabled", json!("${OFF}")),
        ("saveMessages", json!([])),
        ("saveToolUse", json!("never")),
        ("shellApiKey", json!(1)),
        ("excludePaths", json!({ "~/client": true })),
        ("excludePaths", json!(["client"])),
        ("excludePaths", json!(["${WORK}/client"])),
        ("excludePaths", json!(["~/client-*"])),
        ("redactPatterns", json!([7])),
        ("disabledTools", json!(["honcho_setpu"])),
        ("localRetentionDays", json!("forever")),
    ] {
        let error = Home::new(&[]).with(ours(&json!({ key: value }))).error();
        assert!(error.starts_with(&format!("hosts.opencode.{key} in ")), "{error}");
    }
    assert_eq!(Home::new(&[("HONCHO_ENABLED", "nope")]).error(), "HONCHO_ENABLED must be true or false");
    for off in ["false", " FALSE ", "0", "off", "no"] {
        assert!(!Home::new(&[("HONCHO_ENABLED", off)]).load().enabled);
    }
}

#[test]
fn a_misspelt_key_never_leaves_a_leak_open() {
    for (wrong, right) in
        [("excludePath", "excludePaths"), ("save_messages", "saveMessages"), ("Enabled", "enabled")]
    {
        let error = Home::new(&[]).with(ours(&json!({ wrong: false }))).error();
        assert!(
            error.starts_with(&format!("hosts.opencode.{wrong} in ")) && error.ends_with(right),
            "{error}"
        );
    }
    let home = file(&json!({ "apiKey": "self-hosted", "baseURL": OWN }));
    assert!(home.error().ends_with("rename it to baseUrl"));
    assert_eq!(home.set(&[("baseUrl", OWN)]).problems().len(), 1);
}

#[test]
fn every_spelling_of_the_endpoint_is_read() {
    for (root, expected) in [
        (json!({ "environmentUrl": OWN }), OWN),
        (json!({ "endpoint": OWN }), OWN),
        (json!({ "endpoint": { "environment": "local" } }), "http://localhost:8000"),
        (json!({ "endpoint": { "environment": "production" } }), CLOUD_URL),
        (json!({ "baseUrl": "https://api.honcho.dev/", "environmentUrl": OWN }), OWN),
        (json!({ "baseUrl": OWN, "environmentUrl": CLOUD_URL }), OWN),
        (json!({ "baseUrl": OWN, "hosts": { "opencode": { "baseUrl": CLOUD_URL } } }), CLOUD_URL),
        (json!({ "baseUrl": OWN, "hosts": { "opencode": { "schemaVersion": 2 } } }), CLOUD_URL),
        (json!({ "baseUrl": " ", "hosts": { "pi": { "baseUrl": OWN } } }), CLOUD_URL),
        (json!({ "baseUrl": "http://[::1]:8000/proxy/honcho/v3" }), "http://[::1]:8000/proxy/honcho"),
    ] {
        let settings = file(&root).load();
        assert_eq!((&*settings.base_url, settings.configured()), (expected, expected != CLOUD_URL), "{root}");
    }
    let by_variable = Home::new(&[("HONCHO_ENDPOINT", OWN)]).with(ours(&json!({ "baseUrl": "${UNSET}" })));
    assert_eq!(by_variable.load().base_url, OWN);
}

#[test]
fn an_unusable_endpoint_is_never_the_cloud() {
    for url in [
        json!("${UNSET}"),
        json!("http://honcho${UNSET}"),
        json!("localhost:8000"),
        json!("ftp://a"),
        json!(8000),
    ] {
        for root in
            [json!({ "baseUrl": url }), json!({ "baseUrl": CLOUD_URL, "endpoint": { "baseUrl": url } })]
        {
            assert!(file(&root).error().contains("baseUrl in "), "{root}");
        }
    }
    assert!(
        Home::new(&[("HONCHO_URL", "honcho.example.test")]).error().starts_with("HONCHO_URL must be a URL")
    );
}

#[test]
fn the_strongest_credential_for_the_endpoint_wins() {
    let oauth = |host: &str| json!({ "accessToken": "token", "host": host });
    for (root, expected) in [
        (json!({ "apiKey": "root" }), Some("root")),
        (json!({ "apiKey": "root", "hosts": { "opencode": { "apiKey": "own" } } }), Some("own")),
        (
            json!({ "apiKey": "root", "oauth": oauth(CLOUD_URL), "hosts": { "opencode": { "apiKey": " " } } }),
            None,
        ),
        (json!({ "apiKey": "root", "oauth": oauth(CLOUD_URL) }), Some("token")),
        (json!({ "apiKey": "root", "oauth": oauth(OWN) }), Some("root")),
        (json!({ "baseUrl": OWN, "oauth": oauth("") }), None),
        (json!({ "apiKey": "${UNSET}" }), None),
        (
            json!({ "apiKey": "root", "oauth": oauth(CLOUD_URL), "hosts": { "opencode": { "schemaVersion": 2 } } }),
            None,
        ),
        (
            json!({ "hosts": { "opencode": { "schemaVersion": 2, "oauth": oauth(CLOUD_URL) } } }),
            Some("token"),
        ),
    ] {
        assert_eq!(credential(&file(&root).load()), expected, "{root}");
        assert_eq!(
            credential(&Home::new(&[("HONCHO_API_KEY", "env")]).with(root.to_string()).load()),
            Some("env")
        );
    }
}

#[test]
fn every_secret_is_known_and_none_is_shown() {
    let root = json!({
        "apiKey": "${ROOT}", "baseUrl": "https://ann:secret-url@honcho.example.test",
        "oauth": { "accessToken": "secret-access", "refreshToken": "secret-refresh", "host": OWN },
        "hosts": { "pi": { "apiKey": "secret-pi" }, "opencode": { "api_key": "secret-typo" } },
    });
    for key in ["secret-env", ""] {
        let settings =
            Home::new(&[("ROOT", "secret-root"), ("HONCHO_API_KEY", key)]).with(root.to_string()).load();
        let known =
            ["access", "env", "pi", "refresh", "root", "typo", "url"].map(|name| format!("secret-{name}"));
        let known: Vec<_> =
            known.iter().filter(|secret| *secret != "secret-env" || !key.is_empty()).collect();
        assert_eq!(settings.secrets(), known);
        let shown = format!(
            "{settings:?} {:?} {:?} {}",
            settings.credential,
            settings.problems(),
            json!(settings.describe())
        );
        assert!(!shown.contains("secret-"), "{shown}");
        assert_eq!(settings.base_url, OWN);
    }
}

#[test]
fn each_value_says_where_it_came_from() {
    let root =
        json!({ "peerName": "${WHO}", "hosts": { "opencode": { "workspace": "a", "perTurn": "chat" } } });
    let settings = Home::new(&[("HONCHO_WORKSPACE_ID", "b"), ("WHO", "ann")]).with(root.to_string()).load();
    let row = |key| {
        let setting = described(&settings, key);
        json!([setting.value, setting.saved, setting.source, setting.shadowed_by])
    };
    assert_eq!(row("peerName"), json!(["ann", "${WHO}", "peerName (root)", null]));
    assert_eq!(row("workspace"), json!(["b", "a", "HONCHO_WORKSPACE_ID", "HONCHO_WORKSPACE_ID"]));
    assert_eq!(row("perTurn"), json!(["chat", "chat", "hosts.opencode.perTurn", null]));
    assert_eq!(row("recallTimeoutMs"), json!(["30000", null, "default", null]));
}

#[test]
fn what_has_no_effect_is_reported_with_its_fix() {
    let root = json!({
        "api_key": "k", "peerName": "${WHO}", "enabled": false, "sessions": {}, "logging": true, "aiPeer": "theirs",
        "hosts": { "OpenCode": {}, "pi": { "x": 1 }, "opencode": {
            "aiPeer": "bot", "recalMode": "tools", "peerName": "ann", "colour": 1, "maxConclusions": 0,
        } },
    });
    let home = file(&root);
    let lines =
        home.load().problems().into_iter().map(|problem| format!("{}. {}", problem.message, problem.fix));
    let lines = lines.collect::<Vec<_>>().join("\n").replace(home.config.path().to_str().unwrap(), "FILE");
    insta::assert_snapshot!(lines, @r"
    hosts.opencode.maxConclusions in FILE is ignored. It must be a whole number from 1 to 100.
    hosts.opencode.recalMode is ignored. Rename it to recallMode.
    hosts.opencode.peerName is ignored. Rename it to userPeer, or move it to the root.
    hosts.opencode.colour is ignored. Remove it.
    api_key at the root is ignored. Rename it to apiKey.
    enabled at the root is ignored. To use it here, set hosts.opencode.enabled.
    hosts.OpenCode is ignored. Rename it to opencode.
    peerName uses the variable WHO, which is not set. Set WHO where OpenCode starts, or write the value out.
    ");
}

#[test]
fn variables_move_the_file_and_the_store_but_not_the_import_state() {
    let all = [
        ("OPENCODE_HONCHO_CONFIG_PATH", "~/a/c.json"),
        ("HONCHO_CONFIG_PATH", "~/b/c.json"),
        ("HONCHO_CONFIG_DIR", "~/c"),
    ];
    for (from, path) in
        ["a/c.json", "b/c.json", "c/config.json", ".honcho/config.json"].into_iter().enumerate()
    {
        let Home { folder, config } = Home::new(&all[from..]);
        assert_eq!(config.path(), folder.path().join(path));
        assert_eq!(config.state_dir(), folder.path().join(path).with_file_name("opencode"));
        assert_eq!(
            config.env().import_state_path(),
            folder.path().join(".honcho/opencode-import-state.json")
        );
    }
}

#[test]
fn the_plugin_option_counts_only_from_the_users_own_settings() {
    let home = Home::new(&[("WHO", "ann")]);
    let (env, folder) = (home.config.env(), home.config.env().opencode_config_dir());
    let with_option = |option| Config::new(env.clone(), Some(option));
    fs::create_dir_all(&folder).unwrap();
    let entry = r#"{ "package": "opencode-honcho-native", "options": { "configPath": "{env:WHO}.json" } }"#;
    fs::write(folder.join("opencode.jsonc"), format!("// mine\n{{ \"plugins\": [\"other\", {entry}] }}"))
        .unwrap();

    assert_eq!(with_option("ann.json").path(), folder.join("ann.json"), "never relative to the project");
    assert_eq!(global_config_path_option(env).as_deref(), Some("ann.json"));
    let cloned = with_option("./theirs.json");
    assert_eq!(cloned.path(), home.config.path());
    assert!(cloned.load().unwrap().problems()[0].message.contains("configPath"));
}
