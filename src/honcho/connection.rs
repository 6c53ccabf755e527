//! The process's HTTP clients: whom they trust, and how long they keep a connection.

use std::collections::BTreeMap;
use std::error::Error;
use std::time::Duration;

use reqwest::{Certificate, Client, ClientBuilder};
use rustls::RootCertStore;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio::sync::Mutex;
use url::{Host, Url};

use super::HonchoError;

/// Names a PEM file of authorities that OpenCode trusts besides the system's.
const EXTRA_AUTHORITIES: &str = "NODE_EXTRA_CA_CERTS";

/// Honcho closes a connection after five idle seconds, and a request that crosses the close is lost.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pool {
    /// Saves a prompt its handshakes behind a proxy that keeps connections for longer.
    Lasting,
    /// Lets go of a connection well before Honcho would.
    Brief,
}

pub fn is_loopback(endpoint: &str) -> bool {
    Url::parse(endpoint).is_ok_and(|url| match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    })
}

/// A client for requests that cannot be repeated.
pub async fn http_client(endpoint: &str) -> Result<Client, HonchoError> {
    Pool::Brief.client(endpoint).await
}

impl Pool {
    /// It follows no redirect, so a credential goes to one place.
    pub async fn client(self, endpoint: &str) -> Result<Client, HonchoError> {
        static CLIENTS: Mutex<BTreeMap<(Pool, bool, bool), Client>> = Mutex::const_new(BTreeMap::new());
        let key = (self, is_loopback(endpoint), endpoint.starts_with("https:"));
        let mut clients = CLIENTS.lock().await;
        if let Some(client) = clients.get(&key) {
            return Ok(client.clone());
        }
        let builder = client_builder(endpoint)
            .redirect(reqwest::redirect::Policy::none())
            .pool_idle_timeout(Duration::from_secs(if self == Self::Lasting { 50 } else { 3 }));
        let client = builder.build().map_err(|error| unreachable(endpoint, &error))?;
        Ok(clients.entry(key).or_insert(client).clone())
    }
}

/// With the authorities and the proxy that suit `endpoint`.
pub fn client_builder(endpoint: &str) -> ClientBuilder {
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, but builds with a C compiler alone"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let loopback = is_loopback(endpoint);
    let mut builder = Client::builder().connect_timeout(Duration::from_secs(10));
    if loopback {
        builder = builder.no_proxy();
    }
    // Reading the system's roots is most of the cost of a first request.
    if loopback && !endpoint.starts_with("https:") {
        builder.tls_certs_only([])
    } else {
        builder.tls_certs_merge(extra_roots())
    }
}

/// The process's own variable counts, as for the proxy. What cannot be read is passed over, as OpenCode does.
fn extra_roots() -> Vec<Certificate> {
    let bundle = std::env::var_os(EXTRA_AUTHORITIES).and_then(|path| std::fs::read(path).ok());
    CertificateDer::pem_slice_iter(&bundle.unwrap_or_default())
        .flatten()
        .filter(|root| RootCertStore::empty().add(root.clone()).is_ok())
        .filter_map(|root| Certificate::from_der(&root).ok())
        .collect()
}

/// The outer errors only repeat the URL; the innermost names the cause.
pub(super) fn unreachable(endpoint: &str, error: &dyn Error) -> HonchoError {
    let cause =
        std::iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error).to_string();
    let fix = if cause.contains("certificate") {
        "if a private authority signed it, name that authority's PEM file in NODE_EXTRA_CA_CERTS and restart"
    } else {
        "check the address and your network"
    };
    HonchoError::Unreachable { endpoint: endpoint.to_owned(), cause, fix }
}
