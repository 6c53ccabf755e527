//! Finds what bears on a prompt or a search, in the store and in Honcho.

pub mod candidates;
pub mod conclusions;
mod corrections;
mod exchange;
pub mod fetch;
pub mod fixes;
pub mod follow_up;
pub mod hits;
pub mod local;
pub mod meaning;
mod postings;
mod probe;
pub mod query;
pub mod question;
pub mod quote;
pub mod relevance;
pub mod remote;
mod rules;
pub mod score;
pub mod search;
pub mod sharing;
#[cfg(test)]
mod tests;
mod verdicts;
