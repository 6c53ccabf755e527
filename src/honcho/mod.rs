//! The Honcho server, as this plugin talks to it.

pub mod signin;
