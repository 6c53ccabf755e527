//! Where in the shared file each setting may stand, and which spelling wins.

use serde_json::Value;

use super::Environment;
use super::credential::Grant;
use super::endpoint::CLOUD_URL;
use super::error::Rule;
use super::kind::{Kind, is_blank};
use super::table::Setting;

/// The keys that lead to a value, from the root.
pub type Location = Vec<&'static str>;

pub fn in_host(keys: &[&'static str]) -> Location {
    [&["hosts", "opencode"], keys].concat()
}

/// The file's content, read without the variables that override it.
#[derive(Clone, Copy)]
pub struct Saved<'a> {
    pub root: &'a Value,
    pub env: &'a Environment,
}

pub struct Found {
    pub location: Location,
    pub written: Value,
    pub value: Result<Value, Rule>,
}

impl<'a> Saved<'a> {
    pub fn at(self, location: &[&str]) -> Option<&'a Value> {
        location.iter().try_fold(self.root, |value, key| value.get(key)).filter(|value| !value.is_null())
    }

    pub fn keys(self, location: &[&str]) -> impl Iterator<Item = &'a str> + use<'a> {
        self.at(location)
            .and_then(Value::as_object)
            .into_iter()
            .flat_map(|map| map.keys())
            .map(String::as_str)
    }

    /// A block in the incumbent's next format takes nothing from the root, and names its final peer id.
    pub fn is_self_contained(self) -> bool {
        self.at(&in_host(&["schemaVersion"])).and_then(Value::as_u64).is_some_and(|version| version >= 2)
    }

    /// The place that is ours alone.
    pub fn own_location(self, setting: &Setting) -> Location {
        in_host(&[if setting.key == "peerName" && !self.is_self_contained() {
            "userPeer"
        } else {
            setting.key
        }])
    }

    /// Strongest first.
    pub fn locations(self, setting: &Setting) -> Vec<Location> {
        let mut locations = vec![self.own_location(setting)];
        if matches!(setting.key, "apiKey" | "baseUrl" | "peerName") {
            locations.push(vec![setting.key]);
        }
        if setting.kind == Kind::Url {
            for keys in [
                &["endpoint", "baseUrl"][..],
                &["environmentUrl"],
                &["endpoint", "environment"],
                &["endpoint"],
            ] {
                locations.extend([in_host(keys), keys.to_vec()]);
            }
        }
        locations.retain(|location| match location.last() {
            Some(&"endpoint") if self.at(location).is_some_and(Value::is_object) => false,
            _ => location[0] == "hosts" || !self.is_self_contained(),
        });
        locations
    }

    pub fn find(self, setting: &Setting) -> Option<Found> {
        let own = self.own_location(setting);
        let mut cloud = None;
        for location in self.locations(setting) {
            let Some(written) = self.at(&location) else { continue };
            let value = match setting.kind.read(written, self.env).transpose() {
                Some(value) => value,
                // A blank key of our own hides the root's.
                None if setting.is_secret() => return None,
                None => continue,
            };
            // Tools write the cloud's URL unasked, so it gives way to any other spelling.
            let gives_way = setting.kind == Kind::Url && location != own && value == Ok(CLOUD_URL.into());
            let found = Found { location, written: written.clone(), value };
            if !gives_way {
                return Some(found);
            }
            cloud.get_or_insert(found);
        }
        cloud
    }

    pub fn grant_location(self) -> Location {
        if self.is_self_contained() || self.has_grant_apart() { in_host(&["oauth"]) } else { vec!["oauth"] }
    }

    /// A sign-in to another server than the one that the root's credentials are for.
    pub fn has_grant_apart(self) -> bool {
        !self.is_self_contained() && self.at(&in_host(&["oauth"])).is_some()
    }

    pub fn grant(self) -> Option<Grant> {
        let location = self.grant_location();
        Grant::read(self.at(&location)?, location == ["oauth"])
    }

    /// The sign-in, unless a key of our own stands before it. It beats a root key.
    pub fn offered_grant(self) -> Option<Grant> {
        // Beside a sign-in that stands apart, a blank key hides only the root's.
        let own_key = self.at(&in_host(&["apiKey"])).filter(|key| !(self.has_grant_apart() && is_blank(key)));
        self.grant().filter(|_| own_key.is_none())
    }

    pub fn grant_for(self, base_url: &str) -> Option<Grant> {
        self.offered_grant().filter(|grant| grant.host == base_url)
    }

    /// The strongest thing that stands in the file for the setting, even if it gives no value today.
    pub fn written(self, setting: &Setting) -> Option<&'a Value> {
        self.locations(setting).iter().find_map(|location| self.at(location))
    }
}
