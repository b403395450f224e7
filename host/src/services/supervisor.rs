//! Keeps one program running, where there is no systemd to do it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use nodectl_cluster::paths::RUN_DIR;
use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::process::{Flock, FlockType, Pid, Signal, fcntl_getlk, kill_process, set_parent_process_death_signal};
use tokio::process::{Child, Command};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::durable;

const RESTART_PAUSE: Duration = Duration::from_secs(1);
const STOP_GRACE: Duration = Duration::from_secs(15);
const LOG_CHECK_PERIOD: Duration = Duration::from_secs(60);
const LOG_LIMIT_BYTES: u64 = 10 * 1024 * 1024;

/// Runs `command`, and runs it again whenever it ends, until cancelled. Its output goes to `/var/log/NAME.log`.
pub async fn supervise(name: &str, command: Vec<OsString>, cancel: CancellationToken) -> Result<()> {
    let is_word = !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-');
    ensure!(is_word, "{name:?} cannot name a service: use letters, digits and dashes");
    let (program, arguments) = command.split_first().context("there is no program to supervise")?;
    let _lock = claim(name)?;
    let log = open_log(name)?;
    // A full disk must not end the service, so failures to log are let go.
    let note = |event: String| writeln!(&log, "{} supervisor: {name} {event}", jiff::Timestamp::now()).ok();

    while !cancel.is_cancelled() {
        match spawn(program, arguments, &log) {
            Ok(mut child) => tokio::select! {
                status = child.wait() => note(format!("ended ({})", status?)),
                () = cancel.cancelled() => return terminate(child).await,
                never = bound_log(name, &log) => match never {},
            },
            Err(error) => note(format!("cannot start: {}: {error}", program.display())),
        };
        trim_log(name, &log).ok();
        cancel.run_until_cancelled(sleep(RESTART_PAUSE)).await;
    }
    Ok(())
}

/// The supervisor of `name`. The kernel says who holds the lock, so a stale file or a reused pid misleads nobody.
pub(super) fn find(name: &str) -> Result<Option<Pid>> {
    let path = lock_path(name);
    let holder = File::open(&path).and_then(|file| Ok(fcntl_getlk(file, &Flock::from(FlockType::WriteLock))?));
    match holder {
        Ok(lock) => Ok(lock.and_then(|lock| lock.pid)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot examine {}", path.display())),
    }
}

pub(super) fn log_path(name: &str) -> PathBuf {
    Path::new("/var/log").join(format!("{name}.log"))
}

pub(super) fn open_log(name: &str) -> Result<File> {
    let path = log_path(name);
    let opened = File::options().create(true).append(true).mode(durable::PRIVATE).open(&path);
    opened.with_context(|| format!("cannot open {}", path.display()))
}

fn lock_path(name: &str) -> PathBuf {
    Path::new(RUN_DIR).join(format!("{name}.pid"))
}

fn claim(name: &str) -> Result<File> {
    durable::make_directory(RUN_DIR, 0o755)?;
    let path = lock_path(name);
    let opened = File::options().create(true).write(true).truncate(false).mode(durable::PRIVATE).open(&path);
    let mut file = opened.with_context(|| format!("cannot open {}", path.display()))?;
    fcntl_lock(&file, FlockOperation::NonBlockingLockExclusive)
        .with_context(|| format!("{name} has a supervisor already: {} is locked", path.display()))?;
    file.set_len(0)?;
    writeln!(file, "{}", std::process::id())?;
    Ok(file)
}

fn spawn(program: &OsString, arguments: &[OsString], log: &File) -> io::Result<Child> {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
    // Were the program to outlive a killed supervisor, the next supervisor would start a second one.
    // SAFETY: between fork and exec the closure makes one system call, and neither allocates nor locks.
    unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::TERM))?)) };
    command.spawn()
}

async fn terminate(mut child: Child) -> Result<()> {
    if let Some(pid) = child.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
        kill_process(pid, Signal::TERM)?;
    }
    if timeout(STOP_GRACE, child.wait()).await.is_err() {
        child.kill().await?;
    }
    Ok(())
}

async fn bound_log(name: &str, log: &File) -> std::convert::Infallible {
    loop {
        sleep(LOG_CHECK_PERIOD).await;
        trim_log(name, log).ok();
    }
}

/// Copies and truncates, because the program keeps the file open.
fn trim_log(name: &str, log: &File) -> io::Result<()> {
    if log.metadata()?.len() > LOG_LIMIT_BYTES {
        let path = log_path(name);
        fs::copy(&path, path.with_extension("log.1"))?;
        log.set_len(0)?;
    }
    Ok(())
}
