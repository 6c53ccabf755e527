use std::time::{Duration, SystemTime};

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

use super::*;

const OWN: &str = "https://honcho.example.test";
const SETUP: [(&str, &str); 3] =
    [("apiKey", "new"), ("baseUrl", "https://honcho.example.test/v3/"), ("peerName", "ann")];

#[test]
fn a_new_file_is_stamped_whichever_path_creates_it() {
    let stamps = json!({ "opencode": { "observationMode": "unified", "removeUserPrefix": true } });
    let home = Home::new(&[]);
    assert_eq!(home.config.preview(&changes(&SETUP)).unwrap().base_url, OWN);
    assert!(!home.config.path().parent().unwrap().exists());
    home.set(&SETUP);
    assert_eq!(home.json(), json!({ "hosts": stamps, "apiKey": "new", "baseUrl": OWN, "peerName": "ann" }));

    let home = Home::new(&[("HONCHO_API_KEY", "env")]);
    let before = home.load();
    home.config.ensure_file().unwrap();
    assert_eq!(home.json(), json!({ "hosts": stamps }));
    assert!(Arc::ptr_eq(&before, &home.load()));

    for existing in ["{}", "", "// later"] {
        let home = Home::new(&[]).with(existing);
        home.config.ensure_file().unwrap();
        let settings = home.set(&SETUP);
        assert!(!settings.observation_mode_stamped && !settings.remove_user_prefix);
        assert_eq!(parse_jsonc(home.config.path()).unwrap()["apiKey"], "new");
    }
}

#[test]
fn setup_leaves_the_root_to_other_tools() {
    let all = json!({ "apiKey": "new", "baseUrl": OWN, "userPeer": "ann" });
    for (root, block) in [
        (json!({ "apiKey": "old", "peerName": "bob", "hosts": { "opencode": {} } }), json!({})),
        (json!({ "apiKey": "old", "peerName": "bob" }), all.clone()),
        (json!({ "hosts": { "pi": {} } }), all),
        (json!({ "apiKey": "new", "peerName": "ann", "hosts": { "pi": {} } }), json!({ "baseUrl": OWN })),
        (
            json!({ "environmentUrl": CLOUD_URL, "peerName": "ann" }),
            json!({ "baseUrl": OWN, "apiKey": "new" }),
        ),
        (json!({ "hosts": { "opencode": { "apiKey": "old" } } }), json!({ "apiKey": "new" })),
        (
            json!({ "hosts": { "opencode": { "schemaVersion": 2 } } }),
            json!({ "schemaVersion": 2, "apiKey": "new", "baseUrl": OWN, "peerName": "ann" }),
        ),
    ] {
        let home = file(&root);
        let settings = home.set(&SETUP);
        assert_eq!(
            (credential(&settings), &*settings.base_url, &*settings.peer_name),
            (Some("new"), OWN, "ann")
        );
        assert_eq!(home.json()["hosts"]["opencode"], block, "{root}");
    }
}

#[test]
fn local_only_hides_what_other_tools_use() {
    let root = json!({ "apiKey": "theirs", "environmentUrl": OWN, "oauth": { "accessToken": "token" } });
    let home = file(&root);
    assert!(!home.config.apply(&Change::local_only()).unwrap().configured());
    assert_eq!(credential(&home.set(&[("apiKey", "theirs")])), Some("theirs"), "and not the sign-in");
    let keyless = [Change::no_credential(), Change::set("baseUrl", "http://127.0.0.1:1").unwrap()];
    assert_eq!(credential(&home.config.apply(&keyless).unwrap()), None);
    assert!(root.as_object().unwrap().iter().all(|(key, value)| home.json()[key] == *value));
}

#[test]
fn an_edit_keeps_everything_else_as_it_was_written() {
    let before = "// mine\r\n{\r\n\t\"peerName\": \"${WHO}\", // me\r\n\t\"big\": 12345678901234567890123,\r\n\t\"hosts\": {\r\n\t\t\"opencode\": {\r\n\t\t\t\"enabled\": \"true\", /* why */\r\n\t\t},\r\n\t},\r\n}\r\n";
    let home = Home::new(&[("WHO", "ann")]).with(before);
    home.set(&[("peerName", "ann"), ("Enabled", "off"), ("maxConclusions", "3")]);
    let after =
        before.replace("\"true\"", "false").replace("*/\r\n", "*/\r\n\t\t\t\"maxConclusions\": 3,\r\n");
    assert_eq!(home.text(), after);
}

#[test]
fn typed_text_is_saved_in_the_form_of_its_kind() {
    for (key, text, saved) in [
        ("perTurn", " Chat ", json!("chat")),
        ("writeFrequency", "5", json!(5)),
        ("disabledTools", "chat, honcho_search", json!(["honcho_chat", "honcho_search"])),
        ("excludePaths", "~/a b, ~/c", json!(["~/a b", "~/c"])),
        ("excludePaths", r#"["~/a,b"]"#, json!(["~/a,b"])),
        ("redactPatterns", r"[A-Z]{2,4}-\d+", json!([r"[A-Z]{2,4}-\d+"])),
        ("redactPatterns", r#"["a", "b"]"#, json!(["a", "b"])),
        ("sessions", r#"{"~/shop": "shop"}"#, json!({ "~/shop": "shop" })),
    ] {
        let home = Home::new(&[]);
        home.set(&[(key, text)]);
        assert_eq!(home.json()["hosts"]["opencode"][key], saved);
    }
}

#[test]
fn bad_text_is_refused_with_its_rule() {
    for (key, text, message) in [
        ("saveMesages", "false", "did you mean saveMessages?"),
        ("pasted-key-1234", "x", "there is no setting of that name"),
        ("perTurn", "always", "perTurn must be one of context, chat, off"),
        ("maxConclusions", "101", "from 1 to 100"),
        ("writeFrequency", "0", "or a number of turns"),
        ("apiKey", "two words", "paste it again"),
        ("baseUrl", "https://ann:pw@honcho.example.test", "cannot hold a password"),
        ("workspace", "a\nb", "must be one line"),
        ("chatTemplate", "Who am I?", "must contain {prompt}"),
        ("redactPatterns", "(open", "unclosed group"),
        ("redactPatterns", r#"["\d+"]"#, "is not valid JSON"),
        ("excludePaths", "client", "full path"),
        ("sessions", "[]", "must map folders to names"),
    ] {
        let error = Change::set(key, text).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn an_unusable_value_can_be_mended() {
    let home = Home::new(&[]).with(ours(&json!({ "enabled": "nope" })));
    assert!(home.config.apply(&changes(&[("perTurn", "off")])).is_err());
    assert!(!home.set(&[("enabled", "false")]).enabled);
    assert_eq!(
        file(&json!({ "endpoint": { "baseUrl": "${UNSET}" } })).set(&[("baseUrl", OWN)]).base_url,
        OWN
    );
    let newer = file(&json!({ "schemaVersion": 3 }));
    assert!(newer.config.apply(&changes(&SETUP)).unwrap_err().to_string().contains("schemaVersion is newer"));
}

#[test]
fn excluding_a_project_keeps_the_other_entries() {
    let home = Home::new(&[("W", "b")]).with(ours(&json!({ "excludePaths": ["~/a/", "~/${W}"] })));
    let at = |name| home.folder.path().join(name);
    home.config
        .apply(&[Change::exclude(&at("b")), Change::exclude(&at("c")), Change::include(&at("a"))])
        .unwrap();
    assert_eq!(home.json()["hosts"]["opencode"]["excludePaths"], json!(["~/${W}", at("c")]));
}

#[cfg(unix)]
#[test]
fn a_symlink_stays_and_its_file_becomes_private() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let home = Home::new(&[]).with("{}");
    let real = home.folder.path().join("dotfiles.json");
    fs::rename(home.config.path(), &real).unwrap();
    symlink("../dotfiles.json", home.config.path()).unwrap();
    for _dangling in [false, true] {
        home.set(&SETUP);
        assert!(home.config.path().is_symlink());
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        fs::remove_file(&real).unwrap();
    }
}

#[test]
fn edits_side_by_side_lose_nothing() {
    let home = Home::new(&[]);
    std::thread::scope(|threads| {
        for number in 0..8 {
            let (config, folder) =
                (Config::new(home.config.env().clone(), None), home.folder.path().join(number.to_string()));
            threads.spawn(move || config.apply(&[Change::exclude(&folder)]).unwrap());
        }
    });
    assert_eq!(home.load().exclude_paths.len(), 8);
}

#[test]
fn another_tools_lock_is_waited_for_unless_it_is_abandoned() {
    let home = Home::new(&[]).with("{}");
    let lock = home.config.path().with_added_extension("lock");
    fs::write(&lock, "1:theirs").unwrap();
    std::thread::scope(|threads| {
        threads.spawn(|| home.set(&[("workspace", "ours")]));
        std::thread::sleep(Duration::from_millis(100));
        home.write(r#"{"peerName": "theirs"}"#);
        fs::remove_file(&lock).unwrap();
    });
    assert_eq!((&*home.load().peer_name, &*home.load().workspace), ("theirs", "ours"));

    fs::File::create(&lock).unwrap().set_modified(SystemTime::now() - Duration::from_mins(1)).unwrap();
    assert_eq!(home.set(&[("workspace", "later")]).workspace, "later");
    assert!(!lock.exists());
}

/// Members of the root, as tools and people leave them.
const MEMBERS: [&str; 7] = [
    r#""apiKey": "${KEY}""#,
    r#""baseUrl": "https://api.honcho.dev""#,
    r#""peerName": "bob""#,
    r#""environmentUrl": "https://cli.example.test""#,
    r#""endpoint": {"environment": "local"}"#,
    r#""oauth": {"accessToken": "token", "host": "https://honcho.example.test"}"#,
    r#""unknown": [1, {"deep": null}]"#,
];
const BLOCKS: [&str; 5] = [
    "null",
    "{}",
    r#"{"apiKey": "", "enabled": false, " enabled": true}"#,
    r#"{"endpoint": {"baseUrl": "https://block.example.test"}, "userPeer": "kim"}"#,
    r#"{"schemaVersion": 2, "peerName": "user-kim"}"#,
];

/// A key and text that is already in its saved form. Blank text unsets.
fn edit() -> impl Strategy<Value = (&'static str, String)> {
    prop_oneof![
        (Just("apiKey"), "[a-z0-9\"\\\\]{0,9}"),
        (Just("baseUrl"), select(vec![OWN, CLOUD_URL, ""]).prop_map(String::from)),
        (select(vec!["peerName", "workspace"]), "([a-z]|[\"\\\\/*,}é项😀]){0,9}"),
        (Just("enabled"), "true|false|"),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_edit_takes_effect_and_moves_no_other_tool(
        members in subsequence(MEMBERS.to_vec(), 0..=MEMBERS.len()),
        block in select(BLOCKS.to_vec()),
        other in select(vec!["", r#""pi": {"workspace": "pi"}, "#]),
        comma in select(vec![",", ",\n  ", ", // note\r\n"]),
        edits in prop::collection::vec(edit(), 1..4),
    ) {
        let hosts = format!(r#""hosts": {{{other}"opencode": {block}}}"#);
        let before = format!("{{{}}}", [&members[..], &[&hosts]].concat().join(comma));
        let home = Home::new(&[("KEY", "theirs")]).with(&before);
        let others = || {
            let mut root = parse_jsonc(home.config.path()).unwrap();
            root["hosts"]["opencode"].take();
            if other.is_empty() { root["unknown"].take() } else { root }
        };
        let others_before = others();
        for (key, text) in &edits {
            let preview = home.config.preview(&changes(&[(key, text)])).unwrap();
            let settings = home.set(&[(key, text)]);
            prop_assert_eq!(format!("{preview:?}"), format!("{settings:?}"));
            match (*key, text.as_str()) {
                ("apiKey", "") => prop_assert!(!matches!(settings.credential, Some(Credential::Key { .. })), "a key is left"),
                ("apiKey", key) => prop_assert_eq!(credential(&settings), Some(key)),
                (key, "") => prop_assert_eq!(described(&settings, key).value, Setting::named(key).unwrap().default),
                (key, text) => prop_assert_eq!(described(&settings, key).value, text),
            }
        }
        prop_assert_eq!(others(), others_before);
        prop_assert_eq!(home.text().matches("// note").count(), before.matches("// note").count());
        if !before.contains("// note") {
            prop_assert!(serde_json::from_str::<Value>(&home.text()).is_ok(), "other tools need strict JSON");
        }
    }
}
