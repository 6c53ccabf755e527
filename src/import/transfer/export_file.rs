//! A file from `opencode-honcho export --json`. Its messages are streamed, and its fields may come in any order.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer};
use serde_json::error::Category;
use serde_json::{Map, Value};

use crate::clock;
use crate::import::sources::decoded;
use crate::memory::archive::{Conclusion, FORMAT, Message, Records, Saved};
use crate::store::spill::{SpillMap, sortable};

const SCATTERED_PAGE: u32 = 100;
const AGAIN: &str = "make another with `opencode-honcho export --json > FILE`";

pub struct ExportFile {
    pub path: PathBuf,
    pub user_peer: String,
    pub records: Records,
    pub conclusions: Vec<Conclusion>,
    /// Who wrote to each session, and to each chat.
    writers: HashMap<String, HashSet<String>>,
    /// The sessions that each chat wrote to.
    sessions: HashMap<String, HashSet<String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Head {
    user_peer: String,
    conclusions: Vec<Conclusion>,
    #[serde(flatten)]
    records: Records,
}

impl ExportFile {
    /// `None` if the file is no export of ours. All of it is checked, so that none is half restored.
    pub fn open(path: &Path) -> Result<Option<Self>, String> {
        static OWN_FIELD: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#""(userPeer|peerId|card|conclusions|withheld)"\s*:"#).expect("the pattern is valid")
        });
        let mut start = Vec::new();
        decoded(path)
            .and_then(|text| text.take(1_024).read_to_end(&mut start))
            .map_err(|error| error.to_string())?;
        if start.starts_with(b"# Memory of ") {
            return Err(format!("a Markdown export cannot be imported; {AGAIN}"));
        }
        if !OWN_FIELD.is_match(&start) {
            return Ok(None);
        }
        let (mut writers, mut sessions) = <(HashMap<_, HashSet<_>>, HashMap<_, HashSet<_>>)>::default();
        let mut undated = None;
        let fields = read(path, |message| {
            if clock::parse(&message.created_at).is_none() {
                undated.get_or_insert(message.id);
            }
            for place in message.chat.iter().chain([&message.session_id]) {
                writers.entry(place.clone()).or_default().insert(message.peer_id.clone());
            }
            if let Some(chat) = message.chat {
                sessions.entry(chat).or_default().insert(message.session_id);
            }
            true
        })?;
        if let Some(format) =
            fields.get("format").and_then(Value::as_u64).filter(|format| *format > FORMAT.into())
        {
            return Err(format!("this export has format {format}; update opencode-honcho to import it"));
        }
        let Head { user_peer, mut conclusions, records } = Head::deserialize(Value::Object(fields))
            .map_err(|_| format!("this export lacks a field, or has one of the wrong type; {AGAIN}"))?;
        let is_undated = |conclusion: &&Conclusion| clock::parse(&conclusion.created_at).is_none();
        if let Some(id) =
            undated.as_ref().or(conclusions.iter().find(is_undated).map(|conclusion| &conclusion.id))
        {
            return Err(format!(
                "createdAt of {id} is not a time such as 2026-01-31T09:00:00Z; mend it, or {AGAIN}"
            ));
        }
        // Format 1 does not say which were saved, and those must not be lost.
        for conclusion in conclusions.iter_mut().filter(|_| records.format < 2) {
            conclusion.saved = Some(Saved::default());
        }
        Ok(Some(Self { path: path.into(), user_peer, records, conclusions, writers, sessions }))
    }

    /// Whether it is the user's, or was written to them. A shared session holds other people's too.
    pub fn is_own(&self, message: &Message) -> bool {
        let writers = &self.writers[message.chat.as_ref().unwrap_or(&message.session_id)];
        message.peer_id == self.user_peer
            || message.kind.is_some()
            || writers.contains(&self.user_peer) && writers.len() == 2
    }

    /// Reads the messages again, each chat in order, for as long as `each` says so.
    pub fn messages(&self, mut each: impl FnMut(Message) -> bool) -> Result<(), String> {
        // The file goes by session, so a chat that changed its branch is in pieces.
        let (scattered, mut count) = (SpillMap::new().map_err(|error| error.to_string())?, 0..);
        let mut spilled = Ok(());
        let read = read(&self.path, |message| {
            let sessions = message.chat.as_ref().map(|chat| self.sessions.get(chat).map_or(0, HashSet::len));
            match sessions {
                Some(0) => false,
                None if !self.writers.contains_key(&message.session_id) => false,
                Some(2..) => {
                    let place = [clock::parse(&message.created_at), count.next()];
                    spilled =
                        scattered.insert(&place.map(|part| sortable(part.unwrap_or(0))).concat(), &message);
                    spilled.is_ok()
                }
                _ => each(message),
            }
        });
        spilled.map_err(|error| error.to_string()).and(read)?;
        for page in scattered.pages("", SCATTERED_PAGE) {
            if !page.map_err(|error| error.to_string())?.into_iter().all(&mut each) {
                break;
            }
        }
        Ok(())
    }
}

/// Gives every field but `messages`, which go to `each`. serde's own errors can quote the file.
fn read(path: &Path, each: impl FnMut(Message) -> bool) -> Result<Map<String, Value>, String> {
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(
        decoded(path).map_err(|error| error.to_string())?,
    ));
    json.deserialize_map(Fields(each)).and_then(|fields| json.end().map(|()| fields)).map_err(|error| {
        let fault = match error.classify() {
            Category::Io => return io::Error::from(error).to_string(),
            Category::Eof => "ends too early, as one does when Honcho fails midway",
            Category::Syntax => "is not JSON",
            Category::Data => "has a message that lacks a field, or has one of the wrong type",
        };
        format!("this export {fault} (line {}); {AGAIN}", error.line())
    })
}

struct Fields<F>(F);
struct Messages<'a, F>(&'a mut F);

impl<'de, F: FnMut(Message) -> bool> de::Visitor<'de> for Fields<F> {
    type Value = Map<String, Value>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an export")
    }

    fn visit_map<A: de::MapAccess<'de>>(mut self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut fields = Map::new();
        while let Some(name) = map.next_key::<String>()? {
            if name == "messages" {
                map.next_value_seed(Messages(&mut self.0))?;
            } else {
                fields.insert(name, map.next_value()?);
            }
        }
        Ok(fields)
    }
}

impl<'de, F: FnMut(Message) -> bool> DeserializeSeed<'de> for Messages<'_, F> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de, F: FnMut(Message) -> bool> de::Visitor<'de> for Messages<'_, F> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list of messages")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while let Some(message) = list.next_element()? {
            if !(self.0)(message) {
                return Err(de::Error::custom("stopped"));
            }
        }
        Ok(())
    }
}
