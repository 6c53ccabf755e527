//! Tokens that their issuer marks with a prefix or a shape.

use super::{SHORTEST_TOKEN, head, leading, long_runs, span_of};
use crate::redact::{Spans, look};

/// Issuer's prefixes, and the fewest characters that follow one.
const FORMATS: &[(&[&str], usize)] = &[
    // Honcho
    (&["hch-"], 12),
    // OpenAI, Anthropic, OpenRouter, DeepSeek; Groq, xAI, Hugging Face, Replicate, Perplexity, NVIDIA
    (&["sk-", "gsk_", "xai-", "hf_", "r8_", "pplx-", "nvapi-"], 16),
    // Fireworks, Cerebras, Together, Tavily, Pinecone, LangSmith, Firecrawl, Jina
    (&["fw_", "csk-", "tgp_v1_", "tvly-", "pcsk_", "lsv2_", "fc-", "jina_"], 20),
    // E2B, RunPod, Anyscale, Sourcegraph, LaunchDarkly, Context7
    (&["e2b_", "rpa_", "esecret_", "sgp_", "sdk-", "ctx7sk-"], 24),
    // GitHub, GitLab
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 16),
    (&["glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "gloas-", "glsoat-", "GR1348941"], 16),
    // AWS, Alibaba; Google
    (&["AKIA", "ASIA", "ABIA", "ACCA", "LTAI"], 16),
    (&["AIza", "ya29.", "GOCSPX-", "1//0"], 20),
    // Stripe, Square, Shopify, Razorpay
    (&["sk_", "rk_live_", "rk_test_", "whsec_", "sq0atp-", "sq0csp-", "rzp_live_"], 14),
    // Plaid, Shippo
    (&["access-sandbox-", "access-development-", "access-production-", "shippo_live_", "shippo_test_"], 32),
    // Braintree
    (&["production$", "sandbox$"], 16),
    (&["shpat_", "shpca_", "shppa_", "shpss_"], 20),
    // Slack
    (&["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxc-", "xoxd-", "xoxe-", "xoxe.", "xapp-"], 12),
    // SendGrid, Brevo, Resend; Mailgun, Twilio
    (&["SG.", "xkeysib-", "xsmtpsib-", "re_"], 24),
    (&["key-", "SK"], 32),
    // npm, PyPI, RubyGems, NuGet, Docker Hub, JFrog, Clojars
    (&["npm_", "pypi-", "rubygems_", "oy2", "dckr_pat_", "dckr_oat_", "AKCp", "CLOJARS_"], 20),
    // Vault, Doppler, 1Password, age, Tailscale, Pulumi
    (&["hvs.", "hvb.", "hvr.", "dp.pt.", "dp.st.", "dp.ct.", "dp.sa.", "ops_", "AGE-SECRET-KEY-"], 20),
    (&["tskey-", "pul-", "s."], 20),
    // DigitalOcean, Netlify, Fly.io, Render, Heroku, Vercel, Databricks
    (&["dop_v1_", "doo_v1_", "dor_v1_", "nfp_", "fo1_", "fm2_", "rnd_", "HRKU-", "vcp_", "vck_", "dapi"], 20),
    // Supabase, PlanetScale, Neon
    (&["sbp_", "sb_secret_", "pscale_tkn_", "pscale_pw_", "pscale_oauth_", "napi_", "npg_"], 12),
    // Sentry, Grafana, New Relic, Dynatrace, PostHog, SonarQube, CircleCI, Buildkite
    (&["sntrys_", "sntryu_", "glsa_", "glc_", "NRAK-", "NRII-", "dt0c01.", "phx_"], 20),
    (&["squ_", "sqp_", "sqa_", "CCIPAT_", "bkua_"], 20),
    // Atlassian, Linear, Notion, Figma, Postman, HubSpot, Mapbox, Meta
    (&["ATATT", "ATBB", "lin_api_", "ntn_", "secret_", "figd_", "PMAK-", "pat-", "sk.eyJ", "EAA"], 24),
];

/// Password hashes, which can be cracked offline: bcrypt, crypt(3), Apache, Argon2.
const HASHES: [&str; 9] = ["$2a$", "$2b$", "$2y$", "$1$", "$5$", "$6$", "$y$", "$apr1$", "$argon2"];

fn is_token_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

pub fn find(text: &str, run: &str, spans: &mut Spans) {
    spans.extend(azure_secrets(run).map(|secret| span_of(text, secret)));
    // Most long runs are code, which brackets and quotes cut into pieces too short for a token.
    let may_be_in_token = |byte| {
        is_token_byte(byte) || matches!(byte, b'.' | b'+' | b'/' | b'$' | b'=' | b',' | b':' | b'%' | b'\\')
    };
    for stretch in long_runs(run, SHORTEST_TOKEN, may_be_in_token) {
        find_in(text, &run[stretch], spans);
    }
}

fn find_in(text: &str, run: &str, spans: &mut Spans) {
    let offset = span_of(text, run).start;
    let mut at = 0;
    while at + SHORTEST_TOKEN <= run.len() {
        let rest = &run[at..];
        if let Some(length) = token_length(&run[..at], rest) {
            spans.push(offset + at..offset + at + length);
            at += length;
        } else {
            // A token starts where a word does, or right after an escape such as `\n` or `%3D`.
            at += match rest.as_bytes() {
                [b'\\', b'n' | b'r' | b't', ..] => 2,
                [b'%', b'0'..=b'7', second, ..] if second.is_ascii_hexdigit() => 3,
                _ => leading(rest, |byte| byte.is_ascii_alphanumeric()).len().max(1),
            };
        }
    }
}

fn token_length(before: &str, rest: &str) -> Option<usize> {
    match rest.as_bytes() {
        [b'$', ..] => hash(rest),
        [first, ..] if first.is_ascii_alphanumeric() => {
            let starts_word = !before.ends_with(['_', '-']);
            let shaped = if starts_word {
                jwt(rest).or_else(|| telegram(rest)).or_else(|| airtable(rest))
            } else {
                None
            };
            shaped.or_else(|| mailchimp(rest)).or_else(|| prefixed(rest, starts_word))
        }
        _ => None,
    }
}

fn prefixed(rest: &str, starts_word: bool) -> Option<usize> {
    static FIRST_PAIRS: [u128; 128] = first_pairs();
    let &[first, second, ..] = rest.as_bytes() else { return None };
    if FIRST_PAIRS[usize::from(first)] & (1 << second) == 0 {
        return None;
    }
    FORMATS.iter().find_map(|&(prefixes, shortest)| {
        let prefix = prefixes
            .iter()
            .find(|prefix| prefix.as_bytes()[..2] == [first, second] && rest.starts_with(**prefix))?;
        let body = &rest[prefix.len()..];
        let sample = leading(head(body, 64), |byte| is_token_byte(byte) || b"+/".contains(&byte));
        let is_dotted = prefix.ends_with('.') && body.as_bytes().get(sample.len()) == Some(&b'.');
        let is_long = sample.len() >= shortest || (is_dotted && sample.len() >= 16);
        // Inside a longer name, a short prefix is a coincidence.
        let is_marked = starts_word || prefix.len() > 3;
        (is_long && is_marked && is_generated(prefix, sample)).then(|| prefix.len() + body_length(body))
    })
}

/// For each first byte of a prefix, the set of second bytes.
const fn first_pairs() -> [u128; 128] {
    let mut pairs = [0; 128];
    let mut format = 0;
    while format < FORMATS.len() {
        let mut index = 0;
        while index < FORMATS[format].0.len() {
            let prefix = FORMATS[format].0[index].as_bytes();
            assert!(prefix.len() + FORMATS[format].1 >= SHORTEST_TOKEN);
            pairs[prefix[0] as usize] |= 1 << prefix[1];
            index += 1;
        }
        format += 1;
    }
    pairs
}

/// As opposed to `sk-learn-compatible-api`, `npm_config_registry` or `ghp_xxxxxxxx`.
fn is_generated(prefix: &str, body: &str) -> bool {
    let mut stretches = body.split(|c: char| !c.is_ascii_alphanumeric());
    let first = stretches.clone().next().unwrap_or_default();
    let is_random = |stretch: &str| {
        stretch.len() >= 10 && (look::is_hex(stretch) || look::is_random(stretch))
            || stretch.len() >= 16 && stretch.contains(char::is_numeric)
    };
    // The vaguer the prefix, the more exact the rest has to be.
    let fits = match prefix {
        "SK" | "key-" | "dapi" => first.len() == 32 && is_random(first),
        "s." => first.len() == 24 && look::is_random(first) && look::is_mixed_random(first),
        "sdk-" => body.len() == 36 && look::is_hex(body),
        "oy2" | "EAA" => first.len() >= 40 && !look::is_hex(first) && is_random(first),
        "AKIA" | "ASIA" | "ABIA" | "ACCA" => first.len() == 16 && !first.contains(char::is_lowercase),
        _ => look::is_mixed_random(body) || stretches.any(is_random),
    };
    fits && !look::is_placeholder(body)
}

/// Takes in the dots, slashes and padding of a token, but not the full stop or path that follows it.
fn body_length(body: &str) -> usize {
    let mut length = leading(body, is_token_byte).len();
    while let Some(rest) = body[length..].strip_prefix(['.', '/', '+', '$']) {
        let part = leading(rest, |byte| is_token_byte(byte) || b"+/".contains(&byte));
        if part.is_empty()
            || (!look::is_random(part) && !look::is_hex(part) && !body[length..].starts_with('+'))
        {
            break;
        }
        length += 1 + part.len();
    }
    let padding = leading(&body[length..], |byte| byte == b'=').len();
    // Atlassian's end in a checksum after their padding.
    let checksum = leading(&body[length + padding..], |byte| byte.is_ascii_alphanumeric()).len();
    length + padding + if padding > 0 && checksum == 8 { checksum } else { 0 }
}

/// Signed or encrypted: a JSON header in base64, then two to four more parts.
fn jwt(rest: &str) -> Option<usize> {
    let header = leading(rest.strip_prefix("eyJ")?, is_token_byte);
    if header.len() < 7 || !rest[3 + header.len()..].starts_with('.') {
        return None;
    }
    let token = leading(rest, |byte| is_token_byte(byte) || b".+/=".contains(&byte)).trim_end_matches('.');
    (token.len() >= header.len() + 12).then_some(token.len())
}

/// A bot's number, a colon and 35 characters.
fn telegram(rest: &str) -> Option<usize> {
    let token = rest.strip_prefix("bot").unwrap_or(rest);
    let number = leading(token, |byte| byte.is_ascii_digit());
    let key = leading(token[number.len()..].strip_prefix(':')?, is_token_byte);
    ((6..=12).contains(&number.len()) && key.len() >= 30 && look::is_mixed_random(key))
        .then(|| span_of(rest, key).end)
}

/// Applications' client secrets: three characters, a digit, `Q~` and at least 31 more.
fn azure_secrets(run: &str) -> impl Iterator<Item = &str> {
    let mut read = 0;
    memchr::memchr_iter(b'~', run.as_bytes()).filter_map(move |tilde| {
        let start = tilde.checked_sub(5).filter(|&start| start >= read)?;
        matches!(run.as_bytes()[start + 3..tilde], [b'0'..=b'9', b'Q']).then_some(())?;
        let secret = leading(&run[start..], |byte| is_token_byte(byte) || b"~.".contains(&byte));
        read = start + secret.len();
        (secret.len() >= 37).then_some(secret)
    })
}

/// `pat`, an id of 14 characters, a dot and 64 hexadecimal digits.
fn airtable(rest: &str) -> Option<usize> {
    let key = rest.strip_prefix("pat")?.get(14..79)?.strip_prefix('.')?;
    look::is_hex(key).then(|| span_of(rest, key).end)
}

/// 32 hexadecimal digits and a data centre.
fn mailchimp(rest: &str) -> Option<usize> {
    let centre = leading(rest.get(32..)?.strip_prefix("-us")?, |byte| byte.is_ascii_digit());
    (!centre.is_empty() && look::is_hex(&rest[..32])).then(|| span_of(rest, centre).end)
}

fn hash(rest: &str) -> Option<usize> {
    HASHES.iter().find(|prefix| rest.starts_with(**prefix))?;
    let hash = leading(rest, |byte| byte.is_ascii_alphanumeric() || b"$./+=,".contains(&byte));
    (hash.len() >= 26).then(|| hash.trim_end_matches(',').len())
}

#[cfg(test)]
mod tests {
    use crate::redact::examples::{caught, kept};

    #[test]
    fn tokens() {
        caught(&[
            "try npg_4W{{alnum:10}} now",
            "try abc8Q~{{alnum:15}}.{{alnum:18}} now",
            "~/app,~a~8Q~{{alnum:15}}.{{alnum:18}},x.y7Q~{{alnum:9}}~{{alnum:24}}",
            "ctx7sk-{{hex:8}}-{{hex:4}}-{{hex:4}}-{{hex:4}}-{{hex:12}}",
            "try hch-v3-{{lower:40}}, then reconnect",
            "sk-{{hex:32}}",
            "(sk-ant-api03-{{url:93}})",
            "sk-or-v1-{{hex:64}}",
            "これはghp_{{alnum:36}}です",
            "github_pat_{{alnum:22}}_{{alnum:59}}",
            "glpat-{{url:20}}",
            "ATATT3xFfGF0{{url:170}}={{upper:8}}",
            "ASIA{{upper:16}}",
            "AIza{{url:35}}",
            "ya29.{{url:120}}",
            "rk_live_{{alnum:24}}",
            "shpat_{{hex:32}}",
            "access_token$production${{lower:16}}${{hex:32}}",
            "xoxb-{{digits:12}}-{{digits:13}}-{{alnum:24}}",
            "SG.{{url:22}}.{{url:43}}",
            "key-{{hex:32}}",
            "SK{{hex:32}}",
            "{{hex:32}}-us14",
            "oy2{{lower:43}}",
            "dop_v1_{{hex:64}}",
            "dapi{{hex:32}}",
            "pat{{alnum:14}}.{{hex:64}}",
            "s.{{alnum:24}}",
            "e2b_{{hex:40}}",
            "sdk-{{hex:8}}-{{hex:4}}-{{hex:4}}-{{hex:4}}-{{hex:12}}",
            "dp.st.prd.{{alnum:43}}",
            "AGE-SECRET-KEY-1{{upper:58}}",
            "pat-na1-{{hex:8}}-{{hex:4}}-{{hex:4}}-{{hex:4}}-{{hex:12}}",
            "https://api.telegram.org/bot{{digits:10}}:AA{{url:33}}/getMe",
            "eyJ{{url:33}}.eyJ{{url:80}}.{{url:43}}",
            r#"{"log":"ready\nhf_{{letters:34}}\n"}"#,
            "next=%2Fhome%3Ft%3Dsbp_{{hex:40}}",
            "ana:$2b$12${{alnum:53}}",
        ]);
    }

    #[test]
    fn look_alikes() {
        kept(&[
            "sk-learn-compatible-estimators",
            "task-5d41402abc4b2a76b9719d911017c592",
            "npm_config_registry_timeout hf_hub_download_with_retries",
            "ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
            "Keys start with sk-ant-api03-... or hch-.",
            "ASIA_PACIFIC_SOUTHEAST_REGION",
            "s.getElementsByTagNameNode sdk-{{hex:40}}",
            "secret_manager_client_factory_v2",
        ]);
    }
}
