//! A pod's network namespace.

use std::fs::File;
use std::os::fd::{AsFd, AsRawFd, RawFd};
use std::path::Path;
use std::thread;

use anyhow::{Context, Result, anyhow};
use rustix::thread::{LinkNameSpaceType, UnshareFlags, move_into_link_name_space, unshare_unsafe};

pub struct Namespace(File);

impl Namespace {
    pub fn open(path: &Path) -> Result<Self> {
        File::open(path).map(Self).with_context(|| format!("cannot open the network namespace {}", path.display()))
    }

    /// A new one, which goes with this value and its sockets.
    pub fn anonymous() -> Result<Self> {
        on_own_thread(|| {
            // SAFETY: only unsharing the table of file descriptors could break what other threads rely on.
            unsafe { unshare_unsafe(UnshareFlags::NEWNET) }.context("cannot make a network namespace")?;
            Self::open(Path::new("/proc/thread-self/ns/net"))
        })
    }

    /// Runs `work` inside. A socket that it opens stays there, wherever it is used.
    pub fn within<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let runtime = tokio::runtime::Handle::current();
        on_own_thread(|| {
            let _context = runtime.enter();
            move_into_link_name_space(self.0.as_fd(), Some(LinkNameSpaceType::Network))
                .context("cannot enter the pod's network namespace")?;
            work()
        })
    }

    pub(super) fn descriptor(&self) -> RawFd {
        self.0.as_raw_fd()
    }
}

/// A namespace is a thread's, so one that ends needs no way back.
fn on_own_thread<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().spawn_scoped(scope, work).context("cannot start a thread")?;
        thread.join().map_err(|_| anyhow!("a thread crashed"))?
    })
}
