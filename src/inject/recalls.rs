//! The blocks of memory in a chat's model request. Each step repeats those of the last, and handing
//! them all to the host again would cost more the longer the chat is.

use std::hash::{DefaultHasher, Hash, Hasher};

/// Each block with the id of the message that it follows, oldest first.
#[derive(Default)]
pub struct Recalls {
    pub blocks: Vec<(String, String)>,
    /// They come after those that the host holds, and not in place of them.
    pub are_additions: bool,
    /// Names the whole list, for the next step to say what it holds.
    pub revision: String,
}

fn revision(blocks: &[(String, String)]) -> String {
    let mut hasher = DefaultHasher::new();
    blocks.hash(&mut hasher);
    format!("{}:{:x}", blocks.len(), hasher.finish())
}

impl Recalls {
    /// `blocks`, less those of the revision that is `held` if none of them has changed.
    pub fn beyond(held: Option<&str>, mut blocks: Vec<(String, String)>) -> Self {
        let whole = revision(&blocks);
        let unchanged = held.and_then(|held| {
            let count = held.split_once(':')?.0.parse().ok()?;
            (held == whole || revision(blocks.get(..count)?) == held).then_some(count)
        });
        blocks.drain(..unchanged.unwrap_or(0));
        Self { blocks, are_additions: unchanged.is_some(), revision: whole }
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
        fn the_host_ends_up_with_the_whole_list(earlier in blocks(), later in blocks()) {
            let held = Recalls::beyond(None, earlier.clone());
            let next = Recalls::beyond(Some(&held.revision), later.clone());
            prop_assert_eq!(next.are_additions, later.starts_with(&earlier));
            let kept = if next.are_additions { held.blocks } else { Vec::new() };
            prop_assert_eq!([kept, next.blocks].concat(), later);
        }
    }
}
