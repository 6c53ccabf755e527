//! How memory stands, in the one wording that the command line, the dialogs and the tools share.

pub mod conclusion_counter;
pub mod footer;
pub mod import;
pub mod import_files;
pub mod index;
pub mod queue;
pub mod record;
pub mod report;
pub mod settings;
pub mod status;
pub mod status_report;
pub mod transfer;
