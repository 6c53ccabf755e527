//! The blocks of memory in a chat's model request. Each step repeats those of the last, and handing
//! them all to the host again would cost more the longer the chat is.

use std::hash::{DefaultHasher, Hash, Hasher};

#[derive(Default)]
pub struct Recalls {
    /// For the end of the system message.
    pub system: Option<String>,
    /// Each with the id of the message that it follows, oldest first.
    pub blocks: Vec<(String, String)>,
    /// The blocks come after those that the host holds, and its system text still stands.
    pub are_additions: bool,
    /// Names the whole list, for the next step to say what it holds.
    pub revision: String,
}

fn revision(system: &str, blocks: &[(String, String)]) -> String {
    let mut hasher = DefaultHasher::new();
    (system, blocks).hash(&mut hasher);
    format!("{}:{:x}", blocks.len(), hasher.finish())
}

impl Recalls {
    /// Less all of the revision that is `held`, if none of that has changed.
    pub fn beyond(held: Option<&str>, system: String, mut blocks: Vec<(String, String)>) -> Self {
        let whole = revision(&system, &blocks);
        let unchanged = held.and_then(|held| {
            let count = held.split_once(':')?.0.parse().ok()?;
            (held == whole || revision(&system, blocks.get(..count)?) == held).then_some(count)
        });
        blocks.drain(..unchanged.unwrap_or(0));
        let system = unchanged.is_none().then_some(system);
        Self { system, blocks, are_additions: unchanged.is_some(), revision: whole }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn blocks() -> impl Strategy<Value = Vec<(String, String)>> {
        prop::collection::vec(("[ab]", "[xy]{0,2}"), 0..3)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_host_ends_up_with_it_all(earlier in blocks(), later in blocks(), system in "[st]") {
            let held = Recalls::beyond(None, "s".into(), earlier.clone());
            let next = Recalls::beyond(Some(&held.revision), system.clone(), later.clone());
            prop_assert_eq!(next.are_additions, system == "s" && later.starts_with(&earlier));
            prop_assert_eq!(if next.are_additions { held.system } else { next.system }, Some(system));
            let kept = if next.are_additions { held.blocks } else { Vec::new() };
            prop_assert_eq!([kept, next.blocks].concat(), later);
        }
    }
}
