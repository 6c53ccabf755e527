//! Ids for real folders and repositories.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::checkout::real_path;
use super::{Id, IdentityError, Peers, Project, SessionName};
use crate::config::{Config, Environment, Settings};

/// A temporary folder that stands for `/`, with a home in it.
struct Disk {
    top: PathBuf,
    _folder: TempDir,
}

impl Disk {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { top: real_path(folder.path()), _folder: folder }
    }

    fn at(&self, path: &str) -> PathBuf {
        self.top.join(path.trim_start_matches('/'))
    }

    fn folder(&self, path: &str) -> PathBuf {
        fs::create_dir_all(self.at(path)).unwrap();
        self.at(path)
    }

    fn write(&self, path: &str, content: &str) {
        fs::create_dir_all(self.at(path).parent().unwrap()).unwrap();
        fs::write(self.at(path), content).unwrap();
    }

    fn git(&self, path: &str, arguments: &str) {
        let output = Command::new("git")
            .args([
                "-c",
                "user.name=ann",
                "-c",
                "user.email=ann@example.test",
                "-c",
                "protocol.file.allow=always",
            ])
            .args(arguments.split(' '))
            .current_dir(self.folder(path))
            .env_clear()
            .envs(std::env::vars().filter(|(name, _)| !name.starts_with("GIT_") && name != "XDG_CONFIG_HOME"))
            .env("HOME", &self.top)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    fn repository(&self, path: &str) {
        self.git(path, "init -b main");
        self.git(path, "commit --allow-empty -m first");
    }

    fn load(&self, mut variables: HashMap<String, String>) -> Arc<Settings> {
        variables.insert("HOME".into(), self.at("home/ann").display().to_string());
        Config::new(Environment::new(variables), None).load().unwrap()
    }

    fn settings(&self, block: &Value) -> Arc<Settings> {
        self.write("home/ann/.honcho/config.json", &json!({ "hosts": { "opencode": block } }).to_string());
        self.load(HashMap::new())
    }

    fn project(&self, path: &str) -> Project {
        Project::locate_under(Some(&self.at("home/ann")), &self.at(path), Path::new("/"))
    }
}

fn name(settings: &Settings, project: &Project) -> SessionName {
    SessionName::new(
        settings,
        &Peers::new(settings).unwrap(),
        project,
        Some("ses_1"),
        project.branch().as_deref(),
    )
}

fn are_one(a: &Project, b: &Project) -> bool {
    a.aliases().iter().any(|alias| b.aliases().contains(alias))
}

fn cases(kind: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("../../__test__/cases/ids.json")).unwrap();
    let cases = all[kind].as_array().unwrap().clone();
    assert!(!cases.is_empty());
    cases
}

#[test]
fn the_normaliser_matches_its_cases() {
    for case in cases("normalise") {
        assert_eq!(json!(Id::normalise(case["input"].as_str().unwrap())), case["expected"], "{case}");
    }
}

#[test]
fn ids_match_their_cases() {
    for case in cases("cases") {
        let (disk, input, title) = (Disk::new(), &case["input"], &case["name"]);
        let text = |key: &str| input[key].as_str().unwrap();
        for (path, content) in input["fs"].as_object().unwrap() {
            match content.as_str() {
                Some(content) => disk
                    .write(path, &content.replace("gitdir: /", &format!("gitdir: {}/", disk.top.display()))),
                None => drop(disk.folder(path)),
            }
        }
        if !input["config"].is_null() {
            disk.write("home/ann/.honcho/config.json", &input["config"].to_string());
        }
        let settings = disk.load(serde_json::from_value(input["env"].clone()).unwrap());
        let peers = match Peers::new(&settings) {
            Ok(peers) => peers,
            Err(IdentityError::PeerCollision(_)) => {
                assert_eq!(case["expected"]["error"], "peer-collision", "{title}");
                continue;
            }
        };
        // A label made from `/` would hold the temporary folder's name, so there the paths stay as given.
        let project = if text("worktree") == "/" && input["fs"] == json!({}) {
            Project::locate(Path::new(text("directory")), Path::new("/"))
        } else {
            Project::locate(&disk.folder(text("directory")), &disk.at(text("worktree")))
        };
        let session = SessionName::new(
            &settings,
            &peers,
            &project,
            input["sessionId"].as_str(),
            project.branch().as_deref(),
        );
        let found = json!({
            "workspace": peers.workspace, "userPeer": peers.user, "agentPeer": peers.agent, "session": session.id,
            "observationMode": peers.mode, "baseUrl": settings.base_url,
        });
        for (key, expected) in case["expected"].as_object().unwrap() {
            assert_eq!(&found[key], expected, "{key} of {title}");
        }
    }
}

#[test]
fn the_mode_picks_the_observer() {
    let disk = Disk::new();
    let peers =
        |mode| Peers::new(&disk.settings(&json!({ "userPeer": "ann", "observationMode": mode }))).unwrap();
    assert_eq!(json!([peers("unified").observer(), peers("unified").target()]), json!(["user-ann", null]));
    assert_eq!(
        json!([peers("directional").observer(), peers("directional").target()]),
        json!(["opencode", "user-ann"])
    );
}

#[test]
fn a_self_contained_block_keeps_its_own_peer() {
    let settings = Disk::new().settings(&json!({ "schemaVersion": 2, "peerName": "user-alice" }));
    assert_eq!(&*Peers::new(&settings).unwrap().user, "user-alice");
}

#[test]
fn a_project_is_known_again_by_its_remote_or_its_folder() {
    let disk = Disk::new();
    for path in ["a/api", "b/api", "c/api"] {
        disk.repository(path);
    }
    let bare = disk.project("a/api");
    assert!(!are_one(&bare, &disk.project("b/api")));
    assert_ne!(bare.suffix(), disk.project("b/api").suffix());
    assert!(are_one(&bare, &disk.project("a/api/src/gone")));

    disk.git("a/api", "remote add upstream https://git.example.test/other/api");
    disk.git("a/api", "remote add origin https://ann:hunter2@git.example.test/acme/api.git");
    disk.git("b/api", "remote add origin git@git.example.test:acme/api");
    let (first, clone) = (disk.project("a/api"), disk.project("b/api"));
    assert!(are_one(&bare, &first) && are_one(&first, &clone));
    assert_eq!(first.aliases()[0], "remote:git.example.test/acme/api#");
    assert_eq!(first.suffix(), clone.suffix());

    disk.folder("a/api/web/.opencode");
    assert!(!are_one(&first, &disk.project("a/api/web")));

    let before = disk.project("c/api");
    fs::rename(disk.at("c"), disk.at("moved")).unwrap();
    let has_birth_times = cfg!(unix) && disk.top.metadata().unwrap().created().is_ok();
    assert_eq!(are_one(&before, &disk.project("moved/api")), has_birth_times);
}

#[test]
fn folders_outside_git_are_projects_of_their_own() {
    let disk = Disk::new();
    let (notes, taxes) = ("home/ann/notes", "home/ann/taxes");
    assert!(!are_one(&disk.project(notes), &disk.project(taxes)));
    disk.folder("home/ann/.opencode");
    assert!(!are_one(&disk.project(notes), &disk.project(taxes)));
    disk.folder("home/ann/notes/.opencode");
    assert!(are_one(&disk.project(notes), &disk.project("home/ann/notes/2026")));
}

#[test]
fn a_worktree_is_its_main_checkout_and_a_submodule_is_not() {
    let disk = Disk::new();
    disk.repository("shop");
    disk.repository("lib");
    disk.git("shop", "worktree add -b fix/cart ../shop-fix");
    disk.git("shop", "submodule add ../lib vendor/lib");
    disk.git("shop/vendor/lib", "worktree add ../../../lib-fix");
    disk.git("", "clone --bare shop store.git");
    disk.git("store.git", "worktree add ../store-fix");
    let settings = disk.settings(&json!({}));
    for (path, label, main) in [
        ("shop-fix", "shop", "shop"),
        ("shop-fix/src", "src", "shop"),
        ("shop/vendor/lib", "lib", "shop/vendor/lib"),
        ("lib-fix", "lib", "shop/vendor/lib"),
        ("store-fix", "store", "store.git"),
    ] {
        let project = disk.project(path);
        assert_eq!(&*name(&settings, &project).id, format!("per-directory-opencode-{label}-opencode"));
        assert_eq!(project.path(), disk.at(main));
    }
    assert_eq!(disk.project("shop-fix").aliases(), disk.project("shop").aliases());
}

#[test]
fn the_branch_is_read_afresh() {
    let disk = Disk::new();
    disk.repository("shop");
    disk.git("shop", "worktree add -b fix ../shop-fix");
    let project = disk.project("shop-fix");
    disk.git("shop-fix", "switch -c loose/two");
    assert_eq!(project.branch().as_deref(), Some("loose/two"));
}

#[test]
fn a_name_from_sessions_is_kept_as_it_is_and_never_contested() {
    let disk = Disk::new();
    disk.repository("home/ann/shop");
    disk.git("home/ann/shop", "worktree add ../shop-fix");
    let session = |strategy: &str, path: &str| {
        let sessions = json!({ "~/shop/": "Ann-Shop", "~/notes": "My notes", "~": "home" });
        let name = name(
            &disk.settings(&json!({ "sessions": sessions, "sessionStrategy": strategy })),
            &disk.project(path),
        );
        (name.id.to_string(), name.contested)
    };
    assert_eq!(session("per-directory", "home/ann/shop"), ("Ann-Shop".into(), false));
    assert_eq!(session("per-directory", "home/ann/shop-fix"), ("Ann-Shop".into(), false));
    assert_eq!(session("per-directory", "home/ann/notes"), ("my-notes".into(), false));
    assert_eq!(
        session("per-directory", "home/ann/shop/src"),
        ("per-directory-opencode-src-opencode".into(), true)
    );
    assert_eq!(session("per-repo", "home/ann/shop/src"), ("Ann-Shop".into(), false));
    assert!(!session("global", "home/ann/other").1 && !session("per-session", "home/ann/other").1);
}

#[cfg(unix)]
#[test]
fn an_excluded_project_is_excluded_however_it_is_reached() {
    let disk = Disk::new();
    disk.repository("home/ann/client");
    disk.repository("home/ann/client-two");
    disk.git("home/ann/client", "worktree add ../../../trees/fix");
    disk.repository("trees/fix/vendor/lib");
    std::os::unix::fs::symlink(disk.folder("home/ann/client/src"), disk.at("into")).unwrap();
    std::os::unix::fs::symlink(disk.at("home/ann/client"), disk.at("link")).unwrap();
    for entry in
        ["~/client", "~/client/", "~/client/**", "~/client-two/../client", disk.at("link").to_str().unwrap()]
    {
        let settings = disk.settings(&json!({ "excludePaths": [entry] }));
        for path in [
            "home/ann/client",
            "home/ann/client/gone/deep",
            "trees/fix/src",
            "trees/fix/vendor/lib",
            "into",
            "link",
        ] {
            assert!(disk.project(path).is_excluded(&settings), "{path} by {entry}");
        }
        assert!(
            Project::locate(&disk.at("trees/deleted"), &disk.at("home/ann/client")).is_excluded(&settings)
        );
        for path in ["home/ann/client-two", "home/ann", "trees"] {
            assert!(!disk.project(path).is_excluded(&settings), "{path} by {entry}");
        }
    }
    let settings = disk.settings(&json!({ "excludePaths": ["~/client/src"] }));
    assert!(
        disk.project("trees/fix/src").is_excluded(&settings)
            && !disk.project("trees/fix").is_excluded(&settings)
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_gives_a_legal_id_that_stays_as_it_is(text in "(?s).{0,40}|[a-zA-Z _.-]{400,900}") {
        let id = Id::normalise(&text);
        prop_assert_eq!(Id::parse(&id), Some(id.clone()));
        prop_assert_eq!(Id::normalise(&id), id);
    }

    #[test]
    fn long_ids_stay_apart(start in "[a-z]{500,700}", a in "[0-9a-f]{8}", b in "[0-9a-f]{8}") {
        let name = SessionName { id: Id::normalise(&start), contested: true };
        prop_assert!(Id::parse(&name.with_suffix(&a)).is_some());
        prop_assert_ne!(&name.with_suffix(&a), &name.id);
        prop_assert_eq!(name.with_suffix(&a) == name.with_suffix(&b), a == b);
    }
}
