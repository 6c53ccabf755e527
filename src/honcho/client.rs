//! The routes that the plugin uses, within one workspace.

use std::ops::Range;
use std::time::Duration;

use futures_util::future::try_join3;
use reqwest::Method;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use super::error::or_empty;
use super::transport::Repeat;
use super::wire::{Conclusion, KEY_FIELD, Message, NewMessage, Page, Pair, PeerContext, Queue, Session};
use super::{HonchoError, Transport};
use crate::clock;
use crate::config::ReasoningLevel;
use crate::identity::Id;
use crate::redact::Redacted;

/// The most that Honcho takes or returns in one request.
pub const PAGE: usize = 100;
/// Even at four tokens a character, this stays under Honcho's 8,192.
const MAX_QUERY_CHARS: usize = 2_000;
/// In code points.
pub const MAX_MESSAGE_CHARS: usize = 25_000;
pub const MAX_QUESTION_CHARS: usize = 10_000;

type Result<T> = std::result::Result<T, HonchoError>;

/// Who takes part in a session.
pub struct Members<'a> {
    pub user: &'a Id,
    pub agent: &'a Id,
    pub agent_observed: bool,
    /// Gives the agent its own collection about the user, which only directional mode reads.
    pub agent_observes: bool,
}

#[derive(Clone)]
pub struct Honcho {
    transport: Transport,
    workspace: Id,
}

#[derive(Deserialize)]
struct Stored {
    created_at: String,
    #[serde(default)]
    configuration: serde_json::Map<String, Value>,
}

impl Honcho {
    pub fn new(transport: Transport, workspace: Id) -> Self {
        Self { transport, workspace }
    }

    #[must_use]
    pub fn within(&self, timeout: Duration) -> Self {
        Self { transport: Transport { timeout, ..self.transport.clone() }, workspace: self.workspace.clone() }
    }

    async fn call<T: DeserializeOwned>(&self, method: Method, path: &str, body: Option<Value>) -> Result<T> {
        self.transport.call(Repeat::Harmless, method, &format!("/{}{path}", self.workspace), body).await
    }

    pub(super) async fn post<T: DeserializeOwned>(&self, path: &str, body: Value) -> Result<T> {
        self.call(Method::POST, path, Some(body)).await
    }

    async fn post_once<T: DeserializeOwned>(&self, path: &str, body: Value) -> Result<T> {
        self.transport
            .call(Repeat::Never, Method::POST, &format!("/{}{path}", self.workspace), Some(body))
            .await
    }

    /// Proves the address and the credential, which `/health` does not. Creates the workspace.
    pub async fn check(&self) -> Result<()> {
        let workspace = Some(json!({ "id": self.workspace }));
        self.transport.call::<Stored>(Repeat::Harmless, Method::POST, "", workspace).await?;
        // That route admits a key for one peer or session, and this one does not.
        match self.post::<Page<Session>>("/sessions/list?size=1", json!({})).await {
            Err(HonchoError::OutOfScope | HonchoError::Unauthorized) => Err(HonchoError::NarrowKey),
            outcome => outcome.map(drop),
        }
    }

    fn flags<'a>(members: &Members<'a>) -> [(&'a Id, Value); 2] {
        [
            (members.user, json!({ "observe_me": true, "observe_others": false })),
            (
                members.agent,
                json!({ "observe_me": members.agent_observed, "observe_others": members.agent_observes }),
            ),
        ]
    }

    /// Creates the session if it is missing, and gives the time of its creation.
    /// Metadata is left out: sending any replaces other tools'.
    pub async fn join_session(&self, session: &Id, members: &Members<'_>) -> Result<String> {
        let peers: serde_json::Map<_, _> =
            Self::flags(members).into_iter().map(|(peer, flags)| (peer.to_string(), flags)).collect();
        Ok(self.post::<Stored>("/sessions", json!({ "id": session, "peers": peers })).await?.created_at)
    }

    /// Members keep the flags that they joined with, whatever a later join asks for.
    pub async fn repair_flags(&self, session: &Id, members: &Members<'_>) -> Result<()> {
        let [user, agent] = Self::flags(members).map(|(peer, flags)| async move {
            let path = format!("/sessions/{session}/peers/{peer}/config");
            self.call::<IgnoredAny>(Method::PUT, &path, Some(flags)).await
        });
        try_join3(user, agent, self.flag_agent(members)).await.map(drop)
    }

    /// The peer's own flag decides in a session that Honcho recreates by itself.
    async fn flag_agent(&self, members: &Members<'_>) -> Result<()> {
        let mut peer: Stored = self.post("/peers", json!({ "id": members.agent })).await?;
        let wanted = Value::Bool(members.agent_observed);
        if peer.configuration.insert("observe_me".into(), wanted.clone()) != Some(wanted) {
            let body = json!({ "id": members.agent, "configuration": peer.configuration });
            self.post::<Stored>("/peers", body).await?;
        }
        Ok(())
    }

    /// When Honcho first heard of the peer, which is now if it had not.
    pub async fn peer_created_at(&self, peer: &Id) -> Result<String> {
        Ok(self.post::<Stored>("/peers", json!({ "id": peer })).await?.created_at)
    }

    /// `page` counts from 1.
    pub async fn list_sessions(&self, page: usize) -> Result<Page<Session>> {
        self.post(&format!("/sessions/list?size={PAGE}&page={page}"), json!({})).await
    }

    pub async fn delete_session(&self, session: &Id) -> Result<()> {
        self.call::<IgnoredAny>(Method::DELETE, &format!("/sessions/{session}"), None).await.map(drop)
    }

    pub async fn add_messages(&self, session: &Id, messages: &[NewMessage<'_>]) -> Result<Vec<Message>> {
        self.post_once(&format!("/sessions/{session}/messages"), json!({ "messages": messages })).await
    }

    /// `page` counts from 1.
    pub async fn list_messages(&self, session: &Id, filters: &Value, page: usize) -> Result<Page<Message>> {
        let path = format!("/sessions/{session}/messages/list?size={PAGE}&page={page}");
        self.post(&path, json!({ "filters": filters })).await
    }

    pub async fn message(&self, session: &Id, id: &Id) -> Result<Option<Message>> {
        or_empty(self.call(Method::GET, &format!("/sessions/{session}/messages/{id}"), None).await.map(Some))
    }

    /// Replaces all of a message's metadata.
    pub async fn set_metadata(&self, session: &Id, id: &Id, metadata: Value) -> Result<()> {
        let (path, body) = (format!("/sessions/{session}/messages/{id}"), json!({ "metadata": metadata }));
        self.call::<IgnoredAny>(Method::PUT, &path, Some(body)).await.map(drop)
    }

    /// The messages that carry any of `keys`.
    pub async fn find_messages(&self, session: &Id, keys: &[&str]) -> Result<Vec<Message>> {
        let filters = json!({ "metadata": { KEY_FIELD: { "in": keys } } });
        let mut found = Vec::new();
        for number in 1.. {
            let page = self.list_messages(session, &filters, number).await?;
            found.extend(page.items.into_iter().filter(|m| m.key().is_some_and(|key| keys.contains(&key))));
            if number >= page.pages {
                break;
            }
        }
        Ok(found)
    }

    /// `page` counts from 1.
    pub async fn sessions_page(&self, peer: &Id, page: usize) -> Result<Page<Session>> {
        self.post(&format!("/peers/{peer}/sessions?size={PAGE}&page={page}"), json!({})).await
    }

    /// The ids of the sessions that `peer` takes part in.
    pub async fn sessions_of(&self, peer: &Id) -> Result<Vec<String>> {
        let mut ids = Vec::new();
        for number in 1.. {
            let page = self.sessions_page(peer, number).await?;
            ids.extend(page.items.into_iter().map(|session| session.id));
            if number >= page.pages {
                break;
            }
        }
        Ok(ids)
    }

    /// The peers that take part in a session; none if it does not exist.
    pub async fn members(&self, session: &Id) -> Result<Vec<String>> {
        let page: Value =
            or_empty(self.call(Method::GET, &format!("/sessions/{session}/peers?size={PAGE}"), None).await)?;
        Ok(page["items"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|peer| peer["id"].as_str().map(String::from))
            .collect())
    }

    /// With no `sessions`, in all of them.
    pub async fn search_messages(
        &self,
        sessions: &[Id],
        period: &Range<i64>,
        query: &Redacted,
        limit: usize,
    ) -> Result<Vec<Message>> {
        let mut body = json!({ "query": query.excerpt(MAX_QUERY_CHARS), "limit": limit });
        for (bound, time) in [("gte", period.start), ("lt", period.end)] {
            if ![clock::ALWAYS.start, clock::ALWAYS.end].contains(&time) {
                body["filters"]["created_at"][bound] = json!(clock::rfc3339(time));
            }
        }
        if let [session] = sessions {
            return self.post(&format!("/sessions/{session}/search"), body).await;
        }
        if !sessions.is_empty() {
            body["filters"]["session_id"] = json!({ "in": sessions });
        }
        self.post("/search", body).await
    }

    /// The short summary, or else the long one.
    pub async fn summary(&self, session: &Id) -> Result<Option<String>> {
        let found: Value = self.call(Method::GET, &format!("/sessions/{session}/summaries"), None).await?;
        Ok(["short_summary", "long_summary"]
            .iter()
            .find_map(|k| found[k]["content"].as_str().map(Into::into)))
    }

    fn target(pair: Pair<'_>) -> Option<&Id> {
        (pair.observer != pair.observed).then_some(pair.observed)
    }

    pub async fn peer_context(&self, pair: Pair<'_>, max_conclusions: usize) -> Result<PeerContext> {
        let target = Self::target(pair).map(|target| format!("&target={target}")).unwrap_or_default();
        let path = format!("/peers/{}/context?max_conclusions={max_conclusions}{target}", pair.observer);
        or_empty(self.call(Method::GET, &path, None).await)
    }

    pub async fn set_card(&self, pair: Pair<'_>, card: &[Redacted]) -> Result<()> {
        let target = Self::target(pair).map(|target| format!("?target={target}")).unwrap_or_default();
        let path = format!("/peers/{}/card{target}", pair.observer);
        self.call::<IgnoredAny>(Method::PUT, &path, Some(json!({ "peer_card": card }))).await.map(drop)
    }

    /// Asks Honcho's model. `None` when it knows nothing.
    pub async fn chat(
        &self,
        pair: Pair<'_>,
        session: &Id,
        question: &Redacted,
        level: ReasoningLevel,
    ) -> Result<Option<String>> {
        let ask = |session: Option<&Id>| {
            let body = json!({
                "query": question.excerpt(MAX_QUESTION_CHARS),
                "target": Self::target(pair),
                "session_id": session,
                "reasoning_level": level.as_str(),
            });
            async { self.post_once::<Value>(&format!("/peers/{}/chat", pair.observer), body).await }
        };
        let answer = match ask(Some(session)).await {
            // The session exists only once its first message has been delivered.
            Err(HonchoError::Missing) => or_empty(ask(None).await)?,
            answer => answer?,
        };
        Ok(answer["content"].as_str().filter(|text| !text.trim().is_empty()).map(Into::into))
    }

    /// It names no session: Honcho's deriver replaces a session's conclusions with its own wording, and
    /// deleting the session deletes them.
    pub async fn add_conclusion(&self, pair: Pair<'_>, content: &Redacted) -> Result<Vec<Conclusion>> {
        let conclusion =
            json!({ "content": content, "observer_id": pair.observer, "observed_id": pair.observed });
        let add = || self.post_once("/conclusions", json!({ "conclusions": [conclusion] }));
        match add().await {
            Err(HonchoError::Missing) => {
                for peer in [pair.observer, pair.observed] {
                    self.post::<Stored>("/peers", json!({ "id": peer })).await?;
                }
                add().await
            }
            outcome => outcome,
        }
    }

    pub(super) fn collection(pair: Pair<'_>) -> Value {
        json!({ "observer_id": pair.observer, "observed_id": pair.observed })
    }

    /// The newest `size`, and how many there are. [`Self::conclusions_from`] reads them all.
    pub async fn newest_conclusions(&self, pair: Pair<'_>, size: usize) -> Result<Page<Conclusion>> {
        let path = format!("/conclusions/list?size={size}");
        self.post(&path, json!({ "filters": Self::collection(pair) })).await
    }

    /// Up to a page of the conclusions that say exactly `content`.
    pub async fn find_conclusions(&self, pair: Pair<'_>, content: &Redacted) -> Result<Vec<Conclusion>> {
        let mut filters = Self::collection(pair);
        filters["content"] = json!(content);
        let page: Page<Conclusion> =
            self.post(&format!("/conclusions/list?size={PAGE}"), json!({ "filters": filters })).await?;
        // A filter of "*" matches everything.
        Ok(page.items.into_iter().filter(|found| found.content == **content).collect())
    }

    /// Nearest first, and no further away than `distance`.
    pub async fn query_conclusions(
        &self,
        pair: Pair<'_>,
        query: &Redacted,
        limit: usize,
        distance: f64,
    ) -> Result<Vec<Conclusion>> {
        let body = json!({
            "query": query.excerpt(MAX_QUERY_CHARS),
            "top_k": limit.clamp(1, PAGE),
            "distance": distance,
            "filters": Self::collection(pair),
        });
        self.post("/conclusions/query", body).await
    }

    /// Deleting what is already gone succeeds.
    pub async fn delete_conclusion(&self, id: &Id) -> Result<()> {
        or_empty(self.call::<IgnoredAny>(Method::DELETE, &format!("/conclusions/{id}"), None).await).map(drop)
    }

    pub async fn queue(&self) -> Result<Queue> {
        self.call(Method::GET, "/queue/status", None).await
    }
}
