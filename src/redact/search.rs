//! Searches for hundreds of short strings at once, whatever the case of their ASCII letters.
//!
//! An automaton would do the same, but the first message would wait milliseconds for it to be built.

use std::ops::Range;

/// A key is the low five bits of three bytes, which are the same in either letter case.
const KEYS: usize = 1 << 15;

pub struct Search<T> {
    /// For each key its place in `groups`, where 0 is the empty group.
    places: Vec<u16>,
    groups: Vec<Vec<(String, T)>>,
}

fn next_key(key: usize, byte: u8) -> usize {
    (key << 5 | usize::from(byte & 31)) % KEYS
}

impl<T: Copy + PartialEq> Search<T> {
    /// Each string needs two bytes at least.
    pub fn new(entries: impl Iterator<Item = (String, T)>) -> Self {
        let (mut places, mut groups) = (vec![0; KEYS], vec![Vec::new()]);
        for (text, meaning) in entries {
            for third in text.as_bytes().get(2).map_or(0..=31, |&byte| byte..=byte) {
                let place = &mut places[text.bytes().take(2).chain([third]).fold(0, next_key)];
                if *place == 0 {
                    *place = u16::try_from(groups.len()).expect("there are no more groups than keys");
                    groups.push(Vec::new());
                }
                let (group, entry) = (&mut groups[usize::from(*place)], (text.to_ascii_lowercase(), meaning));
                if !group.contains(&entry) {
                    group.push(entry);
                }
            }
        }
        Self { places, groups }
    }

    /// Reports the matches in the order of their starts, also those that overlap.
    pub fn each(&self, text: &str, mut report: impl FnMut(Range<usize>, T)) {
        let (bytes, places) = (text.as_bytes(), &self.places[..KEYS]);
        let mut verify = |start: usize, place: u16| {
            for (wanted, meaning) in &self.groups[usize::from(place)] {
                let found = bytes.get(start..start + wanted.len());
                // The first bytes are nearly sure to be right.
                if found.is_some_and(|it| {
                    it.iter().zip(wanted.bytes()).rev().all(|(a, b)| a.to_ascii_lowercase() == b)
                }) {
                    report(start..start + wanted.len(), *meaning);
                }
            }
        };
        let mut key = 0;
        for (at, &byte) in bytes.iter().enumerate() {
            key = next_key(key, byte);
            if places[key] != 0 && at >= 2 {
                verify(at - 2, places[key]);
            }
        }
        verify(bytes.len().saturating_sub(2), places[next_key(key, 0)]);
    }
}
