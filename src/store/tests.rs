//! Rules that live in SQL, tested on a real store.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use rusqlite::Connection;
use serde_json::json;

use super::destinations::{Destination, SessionTarget};
use super::messages::{self, Kind, NewMessage};
use super::{Cached, State, passages, vectors};
use crate::config::{Config, Environment};
use crate::embed::Vector;
use crate::identity::{Id, Peers, Project, SessionName};
use crate::index::signs;
use crate::redact::Redactor;
use crate::retrieve::query::Query;
use crate::retrieve::search::{Purpose, Search};

fn store() -> Connection {
    let db = Connection::open_in_memory().unwrap();
    db.execute_batch(&super::database::MIGRATIONS.concat()).unwrap();
    db
}

fn destination(endpoint: &str, user: &str) -> Destination {
    Destination {
        endpoint: endpoint.into(),
        workspace: Id::normalise("w"),
        user: Id::normalise(user),
        observer: None,
    }
}

/// A repository at `path` under `home`, created on first use.
fn target(home: &Path, path: &str, remote: Option<&str>) -> SessionTarget {
    let directory = home.join(path);
    std::fs::create_dir_all(&directory).unwrap();
    let git = |args: &[&str]| {
        assert!(Command::new("git").args(args).current_dir(&directory).output().unwrap().status.success());
    };
    git(&["init"]);
    if let Some(remote) = remote {
        git(&["config", "remote.origin.url", remote]);
    }
    let env = Environment::new(HashMap::from([("HOME".into(), home.display().to_string())]));
    let settings = Config::new(env, None).load().unwrap();
    let (peers, project) = (Peers::new(&settings).unwrap(), Project::locate(&directory, &directory));
    let name = SessionName::new(&settings, &peers, &project, None, None);
    SessionTarget {
        destination: destination("", "user"),
        agent: peers.agent,
        project,
        project_name: crate::redact::Redacted::default(),
        branch: None,
        name,
    }
}

fn say(db: &Connection, target: &SessionTarget, id: &str, text: &str) {
    let pieces = vec![Redactor::default().text(text)];
    let message = NewMessage {
        pasted: Vec::new(),
        id: id.into(),
        turn: id.into(),
        kind: Kind::Prompt,
        pieces,
        metadata: json!({}),
        created_at: 0,
    };
    messages::insert(db, target, &target.find_or_create(db).unwrap(), "chat", &message, State::Local)
        .unwrap();
    crate::index::update(db).unwrap();
}

/// The keys of the project's best messages.
fn search(db: &Connection, target: &SessionTarget, prompt: &str, purpose: Purpose) -> Vec<String> {
    let (resolved, query) = (target.find(db).unwrap(), Query::new(&Redactor::default().text(prompt)));
    let search =
        Search { db, destination: resolved.destination, query: &query, meaning: None, purpose, limit: 9 };
    search
        .messages(Some(resolved.project), |_| true)
        .unwrap()
        .into_iter()
        .map(|found| found.row.key)
        .collect()
}

#[test]
fn the_first_project_keeps_a_session_id_wherever_it_goes() {
    let (db, home) = (store(), tempfile::tempdir().unwrap());
    let session =
        |path, remote| target(home.path(), path, remote).find_or_create(&db).unwrap().session.to_string();
    let plain = "per-directory-opencode-api-opencode";

    assert_eq!(&*target(home.path(), "dry/api", None).find(&db).unwrap().session, plain);
    assert_eq!(session("first/api", None), plain, "a dry run claims nothing");
    let second = session("second/api", Some("git@git.example.test:acme/api.git"));
    assert!(second.starts_with(plain) && second != plain, "{second}");
    assert_ne!(session("third/api", None), second);

    assert_eq!(session("first/api", Some("https://git.example.test/ann/api")), plain, "a remote is added");
    assert_eq!(session("clone/api", Some("git@git.example.test:ann/api.git")), plain, "it is cloned again");
    assert_eq!(session("other/api", Some("https://git.example.test/acme/api.git")), second);
}

#[test]
fn only_the_first_identity_adopts_local_memory() {
    let (db, home) = (store(), tempfile::tempdir().unwrap());
    say(&db, &target(home.path(), "shop", None), "m1", "hello there");
    let first = destination("http://127.0.0.1:1", "ann").find_or_create(&db).unwrap();
    destination("http://127.0.0.1:2", "ann").find_or_create(&db).unwrap();
    let rows =
        db.all("SELECT destination, state FROM messages", [], |row| <(i64, State)>::try_from(row)).unwrap();
    assert_eq!(rows, [(first, State::Local)]);
}

#[test]
fn search_finds_what_bears_on_a_prompt_and_nothing_else() {
    let (db, home) = (store(), tempfile::tempdir().unwrap());
    let (shop, blog) = (target(home.path(), "shop", None), target(home.path(), "blog", None));
    say(&db, &blog, "elsewhere", "The blog's database is MySQL");
    for (id, text) in [
        ("database", "Our database is Postgres 16"),
        ("identifier", "parse_config must never panic"),
        ("chinese", "这个项目的数据库是达梦"),
        ("japanese", "デプロイは金曜日にしません"),
        ("old", "the flaky widget renders twice"),
    ] {
        say(&db, &shop, id, text);
    }
    for number in 0..900 {
        say(
            &db,
            &shop,
            &format!("noise{number}"),
            ["a flaky job", "another widget", "it renders"][number % 3],
        );
    }
    for (prompt, expected) in [
        ("Which database do we use?", Some("database")),
        ("please speed up parseConfig when the server boots on slow laptops", Some("identifier")),
        ("我们用什么数据库", Some("chinese")),
        ("デプロイはいつですか", Some("japanese")),
        ("why does the flaky widget render", Some("old")),
        ("Write a haiku about autumn leaves", None),
        ("Draw a diagram of the lunar calendar for my database class poster", None),
        ("\" OR * NEAR( terms: ^ -", None),
    ] {
        let found = search(&db, &shop, prompt, Purpose::Recall);
        assert_eq!(found.first().map(|key| messages::id_in(key)), expected, "{prompt}");
    }
}

#[test]
fn pruning_takes_only_the_text_of_what_was_delivered() {
    let (db, home) = (store(), tempfile::tempdir().unwrap());
    let shop = target(home.path(), "shop", None);
    for id in ["delivered", "queued", "local", "set_aside"] {
        say(&db, &shop, id, "walrus");
        db.run("UPDATE messages SET state = ?1, delivered_at = 5 WHERE key = ?1 || ':0'", [id]).unwrap();
    }
    assert!(!messages::prune(&db, 5).unwrap());
    assert!(messages::prune(&db, 6).unwrap());
    say(&db, &shop, "delivered", "walrus");
    assert_eq!(search(&db, &shop, "walrus", Purpose::Search), ["set_aside:0", "local:0", "queued:0"]);
}

#[test]
fn vectors_move_with_adopted_memory_and_go_with_their_text() {
    let (db, home) = (store(), tempfile::tempdir().unwrap());
    let (shop, vector) = (target(home.path(), "shop", None), Vector::new(&[1.0, -1.0]));
    for id in ["kept", "erased"] {
        say(&db, &shop, id, "Never feed the walrus");
    }
    let partitions = passages::partitions(&db, None, None).unwrap();
    let ids = vectors::awaited(&db, 7, &partitions[0], true).unwrap();
    for &id in &ids {
        vectors::add(&db, 7, id, &vector.to_bytes()).unwrap();
        vectors::mark_done(&db, 7, id).unwrap();
    }
    signs::repack(&db, 7).unwrap();
    let awaited = |model| vectors::count_awaited(&db, model, &partitions[0]).unwrap();
    assert_eq!((awaited(7), awaited(8)), (0, 2));

    let adopter = destination("http://127.0.0.1:1", "ann").find_or_create(&db).unwrap();
    let partitions = passages::partitions(&db, Some(adopter), None).unwrap();
    assert_eq!(signs::nearest(&db, 7, &partitions, &vector, 9).unwrap(), ids);
    messages::erase(&db, 2).unwrap();
    assert_eq!(signs::nearest(&db, 7, &partitions, &vector, 9).unwrap(), ids[1..]);
    let count = |rows| db.value::<i64>(&format!("SELECT count(*) FROM {rows}"), []).unwrap().unwrap();
    assert_eq!(["passages", "vectors", "rules", "sign_blocks WHERE signs NOTNULL"].map(count), [1, 1, 1, 0]);
}

#[test]
fn a_migration_that_is_cut_short_leaves_the_earlier_format_whole() {
    let folder = tempfile::tempdir().unwrap();
    let (file, log) = (folder.path().join("memory.db"), crate::log::Log::new(folder.path()));
    std::fs::write(&file, include_bytes!("../../__test__/cases/store-format-1.db")).unwrap();
    let notices = std::sync::Arc::new(crate::notices::Notices::new(log, Box::new(|_, _| {})));
    let store = super::Store::new(folder.path(), notices, |_, _| Err(rusqlite::Error::InvalidQuery));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    assert!(runtime.block_on(async { store.read(|_| Ok(())).await }).is_err());
    let sql = "SELECT (SELECT count(*) FROM conclusions), user_version FROM pragma_user_version";
    assert_eq!(
        Connection::open(file).unwrap().query_row(sql, [], |row| <(u32, u32)>::try_from(row)).unwrap(),
        (3, 1)
    );
}
