//! Ctrl-C, SIGTERM and SIGHUP. The first asks a command to stop where it next waits, and a second does not wait for
//! that. Nor does the first if the command is stuck in a computation or a system call: that is as safe as a power cut.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use nodectl_cluster::fault::Fault;
use nodectl_host::{files, programs};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Notify;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::terminal::print_error;

pub const INTERRUPTED_CODE: u8 = 130;

const PULSE: Duration = Duration::from_millis(100);
/// For how long a command that was told to stop may be stuck.
const GRACE: Duration = Duration::from_secs(1);
/// The same for one that has something to take back, and may only be waiting for a slow disk.
const LONG_GRACE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Signals {
    pub cancel: CancellationToken,
    pulse: Notify,
    has_to_retreat: AtomicBool,
}

impl Signals {
    /// Listens on the runtime's own threads, which go on when the command's is stuck.
    pub fn listen() -> Result<Arc<Self>> {
        let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        let signals = Arc::new(Self::default());
        // A lost terminal sends it twice, so it never counts as the second. Under `nohup`, the command carries on.
        if !programs::ignores_hangup() {
            let (mut hangup, cancel) = (signal(SignalKind::hangup())?, signals.cancel.clone());
            tokio::spawn(async move {
                hangup.recv().await;
                cancel.cancel();
                files::stop_waiting_for_input();
            });
        }
        let listener = signals.clone();
        tokio::spawn(async move {
            loop {
                tokio::select! {
                    _ = interrupt.recv() => {}
                    _ = terminate.recv() => {}
                    () = listener.until_stuck() => {}
                }
                if listener.cancel.is_cancelled() {
                    break;
                }
                listener.cancel.cancel();
                files::stop_waiting_for_input();
            }
            // It may be standard error that is stuck.
            let last_words = spawn_blocking(|| print_error(&Fault::from_text(&Interrupted.to_string())));
            timeout(PULSE, last_words).await.ok();
            std::process::exit(INTERRUPTED_CODE.into());
        });
        Ok(signals)
    }

    /// Runs a command, and once it is told to stop, shows that it is not stuck.
    pub async fn watch(&self, command: impl Future<Output = Result<()>>) -> Result<()> {
        let beat = async {
            self.cancel.cancelled().await;
            loop {
                self.pulse.notify_one();
                sleep(PULSE).await;
            }
        };
        tokio::select! {
            outcome = command => outcome,
            never = beat => never,
        }
    }

    /// From here on, the command has something to take back when it is stopped.
    pub fn expect_retreat(&self) {
        self.has_to_retreat.store(true, Ordering::Relaxed);
    }

    async fn until_stuck(&self) {
        self.cancel.cancelled().await;
        let grace = || if self.has_to_retreat.load(Ordering::Relaxed) { LONG_GRACE } else { GRACE };
        let mut last_pulse = Instant::now();
        while last_pulse.elapsed() < grace() {
            if timeout(PULSE, self.pulse.notified()).await.is_ok() {
                last_pulse = Instant::now();
            }
        }
    }
}

#[derive(Debug)]
pub struct Interrupted;

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("interrupted\nhelp: run the same command again to carry on")
    }
}

impl std::error::Error for Interrupted {}
