//! One spelling for all the URLs of a git remote, with no credential in it.

use std::path::Path;

use url::Url;

use super::checkout::real_path;

/// `checkout` is what a relative path starts from.
pub fn normalise(remote: &str, checkout: &Path) -> Option<String> {
    let (host, path) = match remote.split_once(':') {
        _ if remote.is_empty() => return None,
        Some((_, rest)) if rest.contains("://") || rest.starts_with("//") => {
            // `helper::https://…` names the program that fetches it.
            let url = Url::parse(rest.strip_prefix(':').unwrap_or(remote)).ok()?;
            match url.host_str() {
                Some(host) => (host.to_owned(), url.path().to_owned()),
                None => return Some(local(&url.to_file_path().ok()?)),
            }
        }
        // As scp writes it. One letter before the colon is a drive.
        Some((host, _)) if host.len() > 1 && !host.contains('/') => {
            let (host, path) = remote.rsplit('@').find_map(|rest| rest.split_once(':'))?;
            (host.to_owned(), path.to_owned())
        }
        _ => return Some(local(&checkout.join(remote))),
    };
    Some(format!("{host}/{}", path.trim_matches('/').trim_end_matches(".git")).to_lowercase())
}

fn local(path: &Path) -> String {
    real_path(path).to_string_lossy().trim_end_matches(".git").trim_end_matches(['/', '\\']).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_url_of_a_repository_is_one_remote() {
        for url in [
            "https://git.example.test/acme/api",
            "https://git.example.test/acme/api.git/",
            "https://ann:pass%40word@Git.Example.test/Acme/API.git?token=t",
            "ssh://git@git.example.test:2222/acme/api.git",
            "git@git.example.test:acme/api.git",
            "ann:password@git.example.test:/acme/api",
            "git.example.test:acme/api",
            "git://git.example.test/acme/api",
            "gcrypt::https://ann:password@git.example.test/acme/api",
        ] {
            assert_eq!(normalise(url, Path::new("/")).as_deref(), Some("git.example.test/acme/api"), "{url}");
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_local_remote_is_its_full_path() {
        for url in ["/nowhere/api.git", "file:///nowhere/api", "../api/.git"] {
            assert_eq!(normalise(url, Path::new("/nowhere/clone")).as_deref(), Some("/nowhere/api"), "{url}");
        }
    }
}
