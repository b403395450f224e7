//! Learns of a container's exit from the kernel, since a runtime's own events are missing or lossy.

use std::io;
use std::sync::Arc;

use rustix::io::Errno;
use rustix::process::{Pid, PidfdFlags, pidfd_open};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::sync::Notify;
use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;
use tracing::warn;

use crate::backoff::Backoff;

/// Wakes a worker once the process has exited, and again until it is dropped: the runtime notices a moment later.
pub fn wake_on_exit(pid: i32, wake: Arc<Notify>) -> AbortOnDropHandle<()> {
    AbortOnDropHandle::new(tokio::spawn(async move {
        if let Err(error) = exit_of(pid).await {
            return warn!("cannot watch process {pid}, so its exit will be noticed late: {error}");
        }
        let mut backoff = Backoff::new("");
        loop {
            sleep(backoff.pause()).await;
            wake.notify_one();
        }
    }))
}

async fn exit_of(pid: i32) -> io::Result<()> {
    let descriptor = match pidfd_open(Pid::from_raw(pid).ok_or(Errno::INVAL)?, PidfdFlags::empty()) {
        Err(Errno::SRCH) => return Ok(()),
        descriptor => descriptor?,
    };
    // SAFETY: an `OwnedFd` stays open, and the same, for as long as the `AsyncFd` owns it.
    let process = unsafe { AsyncFd::register_with_interest(descriptor, Interest::READABLE) }?;
    process.readable().await.map(drop)
}
