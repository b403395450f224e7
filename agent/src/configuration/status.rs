//! Which version of the configuration is in force, for the metrics and for the cluster's events.

use tokio::sync::watch;

use crate::api::Events;
use crate::waiting::changed;

/// Each version is named by its checksum.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    /// What the files hold, if they can be read.
    pub assigned: Option<String>,
    pub active: Option<String>,
    /// What is stored for the next start to fall back on.
    pub last_known_good: Option<String>,
    /// Why the assigned one is not the active one.
    pub error: Option<String>,
}

/// Tells the cluster of each bad edit, as whoever made it may never read this node's log.
pub async fn announce_errors(mut status: watch::Receiver<Status>, events: Events) {
    let mut told = None;
    loop {
        let error = status.borrow_and_update().error.clone();
        if let Some(error) = error.as_ref().filter(|_| error != told) {
            let message = format!("Keeping to the last known good configuration: {error}");
            events.warning(events.node(), "InvalidConfiguration", message);
        }
        told = error;
        changed(&mut status).await;
    }
}
