//! The ids under which Honcho files memory. They are the incumbent's, so that a user who switches keeps it.

mod checkout;
mod id;
mod ignored;
mod marks;
mod peers;
mod project;
mod remote;
mod session;
#[cfg(test)]
mod tests;

pub use checkout::real_path;
pub use id::{Id, short_hash};
pub use marks::{ForeignProject, LocalProject, ProjectMarks, names_folder};
pub use peers::{IdentityError, Peers};
pub use project::Project;
pub use session::SessionName;
