//! Fetches the default model from the Hugging Face hub. Only something that the user asked for calls this.

use std::error::Error;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reqwest::{Client, ClientBuilder};
use sha2::{Digest, Sha256};

use super::{EmbedError, TOKENIZER, WEIGHTS};

pub const HUB: &str = "https://huggingface.co";
const NAME: &str = "all-MiniLM-L6-v2";
const REVISION: &str = "751bff37182d3f1213fa05d7196b954e230abad9";

struct File {
    path: &'static str,
    size: usize,
    sha256: &'static str,
}

const FILES: [File; 2] = [
    File {
        path: TOKENIZER,
        size: 711_661,
        sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
    File {
        path: WEIGHTS,
        size: 22_972_370,
        sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    },
];

/// The bytes of all its files.
pub const SIZE: usize = FILES[0].size + FILES[1].size;

/// Where the default model is kept, within the plugin's `cache` folder.
pub fn folder_in(cache: &Path) -> PathBuf {
    cache.join("models").join(NAME)
}

/// Fetches the files that `folder` lacks, or has damaged, and says whether there were any. A file
/// appears whole and checked, or not at all. `progress` hears the bytes so far.
pub async fn download(
    folder: &Path,
    hub: &str,
    client: ClientBuilder,
    mut progress: impl FnMut(usize) + Send,
) -> Result<bool, EmbedError> {
    let hub = hub.trim_end_matches('/');
    let client =
        client.read_timeout(Duration::from_secs(30)).build().map_err(|error| failure(hub, &error))?;
    let (mut done, mut fetched) = (0, false);
    for file in &FILES {
        let path = folder.join(file.path);
        if !std::fs::read(&path).is_ok_and(|bytes| file.matches(&bytes)) {
            let url = format!("{hub}/Xenova/{NAME}/resolve/{REVISION}/{}", file.path);
            let bytes = file.fetch(&client, &url, |bytes| progress(done + bytes)).await;
            bytes.and_then(|bytes| save(&path, &bytes)).map_err(|error| failure(hub, &*error))?;
            fetched = true;
        }
        done += file.size;
    }
    Ok(fetched)
}

type Outcome<T> = Result<T, Box<dyn Error + Send + Sync>>;

impl File {
    fn matches(&self, bytes: &[u8]) -> bool {
        format!("{:x}", Sha256::digest(bytes)) == self.sha256
    }

    async fn fetch(&self, client: &Client, url: &str, mut progress: impl FnMut(usize)) -> Outcome<Vec<u8>> {
        let mut response = client.get(url).send().await?;
        if !response.status().is_success() {
            return Err(format!("it answered {} for {}", response.status(), self.path).into());
        }
        let mut bytes = Vec::with_capacity(self.size);
        while bytes.len() <= self.size
            && let Some(chunk) = response.chunk().await.map_err(|_| format!("{} broke off", self.path))?
        {
            bytes.extend_from_slice(&chunk);
            progress(bytes.len().min(self.size));
        }
        if !self.matches(&bytes) {
            return Err(format!("{} does not have the expected SHA-256", self.path).into());
        }
        Ok(bytes)
    }
}

fn save(path: &Path, bytes: &[u8]) -> Outcome<()> {
    let folder = path.parent().unwrap_or(path);
    let write = || {
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        std::io::Result::Ok(file.persist(path).map(drop)?)
    };
    write().map_err(|error| format!("cannot write to {}: {error}", folder.display()).into())
}

/// Only the innermost error names the cause. A mirror's address may hold a password, so its origin stands for it.
fn failure(hub: &str, error: &(dyn Error + 'static)) -> EmbedError {
    let cause = std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
    let origin = url::Url::parse(hub).ok().map(|url| url.origin()).filter(url::Origin::is_tuple);
    let hub = origin.map_or_else(|| "HF_ENDPOINT".to_owned(), |origin| origin.ascii_serialization());
    EmbedError::Download { hub, cause: cause.to_string() }
}
