//! Whether Honcho is working. The user hears once that it is not, and once that it is again.

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::ProjectContext;
use crate::honcho::HonchoError;
use crate::notices::Level;

/// These fail apart: with its embedding provider down, Honcho still takes messages.
#[derive(Clone, Copy)]
pub enum Channel {
    Recall,
    Messages,
    Conclusions,
    Marks,
}

#[derive(Default)]
struct Outages {
    /// For each channel that is down, the revision of the settings that it failed under.
    failed: [Option<u64>; 4],
    heard_from: bool,
    /// The last news was that Honcho did not answer at all.
    silent: bool,
}

#[derive(Default)]
pub struct Health {
    outages: Mutex<Outages>,
    /// Wakes whatever is backing off.
    pub recovered: Notify,
}

impl ProjectContext {
    /// Changed settings, such as a new key, get a fresh chance.
    pub fn is_down(&self, channel: Channel) -> bool {
        self.services.health.outages.lock().failed[channel as usize] == Some(self.revision)
    }

    /// Nothing is getting through, so waiting for delivery would be in vain.
    pub fn is_unreachable(&self) -> bool {
        let outages = self.services.health.outages.lock();
        outages.silent && outages.failed.contains(&Some(self.revision))
    }

    pub fn report_failure(&self, channel: Channel, error: &HonchoError) {
        let mut outages = self.services.health.outages.lock();
        let was_healthy = outages.failed == [None; 4];
        outages.failed[channel as usize] = Some(self.revision);
        outages.heard_from = true;
        outages.silent = matches!(error, HonchoError::Timeout | HonchoError::Unreachable { .. });
        if was_healthy {
            let message =
                format!("Memory is degraded: {error}. Local memory still works, and messages wait here.");
            self.notices().tell(Level::Warning, &message);
            self.publish(Some(error));
        }
    }

    pub fn report_success(&self, channel: Channel) {
        let health = &self.services.health;
        let mut outages = health.outages.lock();
        let was_down = outages.failed[channel as usize].take().is_some();
        outages.silent = false;
        // A process that has since ended may have left its trouble in the store.
        let first = !std::mem::replace(&mut outages.heard_from, true);
        if was_down {
            health.recovered.notify_waiters();
        }
        if outages.failed == [None; 4] && (was_down || first) {
            if was_down && self.honcho.is_some() {
                self.notices().tell(Level::Info, "Honcho is back, and memory is catching up.");
            }
            self.publish(None);
        }
    }

    /// Ends a channel's outage because it has nothing left to do, which proves nothing otherwise.
    pub fn report_idle(&self, channel: Channel) {
        let was_down = self.services.health.outages.lock().failed[channel as usize].is_some();
        if was_down {
            self.report_success(channel);
        }
    }

    /// The footer and the command line live in other processes, and read this from the store.
    fn publish(&self, error: Option<&HonchoError>) {
        let (destination, trouble) =
            (self.destination.clone(), error.map(|error| self.redactor.text(&error.to_string())));
        drop(self.store().write(move |db| destination.set_trouble(db, trouble.as_ref())));
    }
}
