//! The address of a Honcho server, in the one spelling that memory is filed under.

use super::error::Rule;
use url::Url;

pub const CLOUD_URL: &str = "https://api.honcho.dev";

/// Keeps the origin and any proxy prefix. Drops a final slash or `/v3`, a password and a query.
pub fn normalise(text: &str) -> Result<String, Rule> {
    // Other tools name an environment in place of a URL.
    match text.to_ascii_lowercase().as_str() {
        "production" => return Ok(CLOUD_URL.into()),
        "local" => return Ok("http://localhost:8000".into()),
        _ => {}
    }
    let url = (Url::parse(text).ok())
        .filter(|url| matches!(url.scheme(), "http" | "https") && !text.contains(char::is_whitespace))
        .ok_or("must be a URL that starts with http:// or https://, such as http://127.0.0.1:8000")?;
    let mut prefix = url.path().trim_end_matches('/');
    while let Some(shorter) = prefix.strip_suffix("/v3") {
        prefix = shorter.trim_end_matches('/');
    }
    Ok(url.origin().ascii_serialization() + prefix)
}

pub fn password(text: &str) -> Option<String> {
    Url::parse(text).ok()?.password().map(Into::into)
}
