//! These use the real model, which setting up the tests fetches into the user's cache.

use std::path::PathBuf;
use std::sync::LazyLock;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;

use super::download::{self, download};
use super::{Model, TOKENIZER, WEIGHTS, is_in};
use crate::honcho::client_builder;

fn folder() -> PathBuf {
    let cache = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|cache| cache.is_absolute());
    let cache = cache.unwrap_or_else(|| std::env::home_dir().unwrap().join(".cache"));
    download::folder_in(&cache.join(env!("CARGO_PKG_NAME")))
}

fn model() -> &'static Model {
    static MODEL: LazyLock<Model> = LazyLock::new(|| Model::load(&folder()).expect("`npm test` fetches it"));
    &MODEL
}

#[test]
fn paraphrases_are_close_and_strangers_are_not() {
    let asked = model().embed_query("how long does a basket last?").unwrap().unwrap();
    let cosine = |text: &str| model().embed_passage(text).unwrap().unwrap().cosine(&asked);
    assert!(cosine("Shopping baskets expire after two weeks") > 0.5);
    assert!(cosine(&"The linker needs getUserAccountBalance. ".repeat(200)) < 0.2);
    assert_eq!(asked.to_bytes().len(), 384);
}

#[test]
fn an_english_model_reaches_english_alone() {
    for (text, reached) in [
        ("Why does commit 3f2a9c1 break the login page?", true),
        ("prisma migrate hangs forever", true),
        ("Миграции запускаем только через make", false),
        ("Die Rechnung wird am Monatsende erstellt", false),
        ("Datenbankverbindung herstellen", false),
        ("¿Dónde están las pruebas?", false),
        ("图片上传的 size limit 是多少", false),
        ("see 9fceb02d0ae598e95dc970b74767f19372d61af8", false),
        ("550e8400-e29b-41d4-a716-446655440000", false),
        ("", false),
    ] {
        assert_eq!(model().embed_query(text).unwrap().is_some(), reached, "{text}");
    }
}

#[test]
fn a_damaged_folder_is_named() {
    let home = tempfile::tempdir().unwrap();
    let failure = || Model::load(home.path()).err().unwrap().to_string();
    assert!(failure().contains(TOKENIZER));
    std::fs::copy(folder().join(TOKENIZER), home.path().join(TOKENIZER)).unwrap();
    std::fs::create_dir(home.path().join("onnx")).unwrap();
    std::fs::write(home.path().join(WEIGHTS), "<html>").unwrap();
    assert!(failure().contains("model_quantized.onnx"));
}

/// A hub that answers each request with `reply`, given the file that was asked for.
async fn hub(reply: fn(Vec<u8>) -> Vec<u8>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://ann:hunter2@{}/", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((mut socket, _)) = listener.accept().await {
            let mut request = [0; 4_096];
            let length = socket.read(&mut request).await.unwrap();
            let file = if String::from_utf8_lossy(&request[..length]).contains(WEIGHTS) {
                WEIGHTS
            } else {
                TOKENIZER
            };
            let _ = socket.write_all(&reply(std::fs::read(folder().join(file)).unwrap())).await;
        }
    });
    address
}

fn response(length: usize, body: &[u8]) -> Vec<u8> {
    [format!("HTTP/1.1 200 OK\r\ncontent-length: {length}\r\n\r\n").as_bytes(), body].concat()
}

#[tokio::test]
async fn a_download_is_whole_and_checked_or_leaves_nothing() {
    let home = tempfile::tempdir().unwrap();
    for (hub, cause) in [
        (hub(|_| b"HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\n\r\n".to_vec()).await, "404"),
        (hub(|file| response(file.len(), &file[..100])).await, "broke off"),
        (hub(|file| response(100, &file[..100])).await, "SHA-256"),
    ] {
        let message =
            download(home.path(), &hub, client_builder(&hub), |_| {}).await.unwrap_err().to_string();
        assert!(message.contains(cause) && !message.contains("hunter2"), "{message}");
        assert_eq!(home.path().read_dir().unwrap().count(), 0);
    }

    let (hub, mut heard) = (hub(|file| response(file.len(), &file)).await, 0);
    assert!(download(home.path(), &hub, client_builder(&hub), |bytes| heard = bytes).await.unwrap());
    assert!(is_in(home.path()) && heard == download::SIZE);
    assert!(!download(home.path(), &hub, client_builder(&hub), |_| {}).await.unwrap());
}
