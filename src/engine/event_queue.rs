//! Keeps host events in order. Each runs as its own task, and OpenCode does not await them all.

use parking_lot::Mutex;
use tokio::sync::oneshot;

#[derive(Default)]
pub struct EventQueue(Mutex<Option<oneshot::Receiver<()>>>);

/// The next event starts when this is dropped.
pub type Ticket = oneshot::Sender<()>;

impl EventQueue {
    /// Takes a place in line at once; the future waits for it to come up.
    pub fn join(&self) -> impl Future<Output = Ticket> + use<> {
        let (ticket, done) = oneshot::channel();
        let earlier = self.0.lock().replace(done);
        async {
            if let Some(earlier) = earlier {
                let _ = earlier.await;
            }
            ticket
        }
    }
}
