//! Setup, signing in, changing settings, and turning memory on and off.

pub mod left_behind;
mod outcome;
pub mod settings;
pub mod setup;
pub mod signin;
pub mod skill;
pub mod switch;

pub use outcome::{Level, Outcome};
