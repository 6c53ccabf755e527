//! What the redactor knows, as data. Each row has an id, which names it in the corpus report, and an
//! example, which the tests run: `⟦…⟧` marks a secret and `{{alnum:12}}` stands for a random one.
#![cfg_attr(not(test), allow(dead_code, reason = "only tests read the examples"))]

pub mod formats;
pub mod names;
pub mod patterns;
pub mod programs;
pub mod shell;
pub mod words;
