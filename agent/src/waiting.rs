//! Waits that may last for ever, for the arms of a `select!`, and what ends them.

use std::time::Duration;
use tokio::sync::watch;
use tokio::time::sleep;

/// Sleeps that long, or for ever.
pub async fn sleep_or_park(duration: Option<Duration>) {
    match duration {
        Some(duration) => sleep(duration).await,
        None => std::future::pending().await,
    }
}

/// Waits for a new value. A channel that has closed never has one.
pub async fn changed<T>(channel: &mut watch::Receiver<T>) {
    if channel.changed().await.is_err() {
        std::future::pending().await
    }
}

/// What `pick` finds in the channel's value, as soon as it finds anything.
pub async fn found<T, U>(channel: &mut watch::Receiver<T>, pick: impl Fn(&T) -> Option<U>) -> U {
    loop {
        if let Some(found) = pick(&channel.borrow_and_update()) {
            return found;
        }
        changed(channel).await;
    }
}

/// Wakes the receivers only if the value is new, and says whether it was.
pub fn tell<T: PartialEq>(channel: &watch::Sender<T>, value: T) -> bool {
    channel.send_if_modified(|current| std::mem::replace(current, value) != *current)
}
