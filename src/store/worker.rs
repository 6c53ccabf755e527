//! The thread that owns a connection, so that SQLite never runs on JavaScript's.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::database::{Database, StoreError};
use crate::notices::{Level, Notices, Topic};

const RETRY: Duration = Duration::from_secs(2);
/// How much is held in memory while the disk takes nothing.
const MAX_HELD_BYTES: usize = 32_000_000;

type Attempt = dyn FnMut(&mut Database) -> Result<(), StoreError> + Send;

pub struct Kept {
    pub bytes: usize,
    pub attempt: Box<Attempt>,
}

pub enum Job {
    /// Tried once; its caller hears the result.
    Once(Box<dyn FnOnce(&mut Database) + Send>),
    /// Held, in order, until the disk takes it.
    Kept(Kept),
    /// Ends the thread. The sender is dropped once the file is closed.
    Close(oneshot::Sender<()>),
}

struct Worker {
    database: Database,
    notices: Arc<Notices>,
    held: VecDeque<Kept>,
    held_bytes: usize,
    retry_at: Instant,
}

/// Once the thread has ended, or if it cannot start, jobs are dropped unanswered.
pub fn spawn(database: Database, notices: Arc<Notices>) -> Sender<Job> {
    let (sender, jobs) = mpsc::channel();
    let worker = Worker { database, notices, held: VecDeque::new(), held_bytes: 0, retry_at: Instant::now() };
    let _ = std::thread::Builder::new().name("honcho-store".into()).spawn(move || worker.serve(&jobs));
    sender
}

impl Worker {
    fn serve(mut self, jobs: &Receiver<Job>) {
        let mut idle = true;
        loop {
            let job = jobs.recv_timeout(if idle && self.held.is_empty() { Duration::MAX } else { RETRY });
            idle = job.is_err();
            match job {
                Ok(Job::Once(job)) => {
                    self.write_held();
                    let _ = catch_unwind(AssertUnwindSafe(|| job(&mut self.database)));
                }
                Ok(Job::Kept(kept)) => {
                    self.hold(kept);
                    if Instant::now() >= self.retry_at {
                        self.write_held();
                    }
                }
                Ok(Job::Close(_closed)) => {
                    self.write_held();
                    return drop(self);
                }
                Err(RecvTimeoutError::Timeout) => {
                    self.write_held();
                    self.database.tidy();
                }
                Err(RecvTimeoutError::Disconnected) => return self.write_held(),
            }
        }
    }

    fn hold(&mut self, kept: Kept) {
        if !self.held.is_empty() && self.held_bytes + kept.bytes > MAX_HELD_BYTES {
            let message = "New messages are not being remembered, because the local store still cannot be \
                           written. Once it can, /honcho:import brings them in.";
            return self.notices.raise(Topic::Fault, message);
        }
        self.held_bytes += kept.bytes;
        self.held.push_back(kept);
    }

    fn write_held(&mut self) {
        while let Some(kept) = self.held.front_mut() {
            let result = catch_unwind(AssertUnwindSafe(|| (kept.attempt)(&mut self.database)));
            match result.unwrap_or_else(|_| Err(StoreError::Fault("a write panicked".into()))) {
                Ok(()) => {
                    if self.notices.clear(Topic::Store) {
                        self.notices.tell(Level::Info, "The local memory store works again.");
                    }
                }
                Err(error @ StoreError::Fault(_)) => {
                    self.notices.raise(Topic::Fault, &format!("Something was not remembered: {error}."));
                }
                Err(error) => {
                    self.retry_at = Instant::now() + RETRY;
                    return self.notices.raise(Topic::Store, &format!("Memory is not being saved: {error}."));
                }
            }
            self.held_bytes -= kept.bytes;
            self.held.pop_front();
        }
    }
}
