//! Services on a host without systemd: starting, finding and stopping their supervisors.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, kill_process, setsid};
use tokio::process::Command;
use tokio::time::{sleep, timeout};

use super::{Service, last_lines, own_executable, supervisor};
use crate::files;
use crate::programs::SYSTEM_PATH;

/// All that a service inherits: the rest of the caller's environment may hold a token.
const INHERITED: [&str; 6] = ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"];
const TIMEOUT: Duration = Duration::from_secs(30);
const POLL: Duration = Duration::from_millis(5);
const TAIL_BYTES: u64 = 256 * 1024;

/// Says whether it had to.
pub(super) async fn start(service: &Service) -> Result<bool> {
    let command = service.command();
    if let Some(supervisor) = supervisor::find(service.name)? {
        if supervised_command(supervisor)? == command {
            return Ok(false);
        }
        stop(service.name).await?;
    }
    launch(service.name, &command).await.map(|()| true)
}

pub(super) async fn restart(name: &str) -> Result<()> {
    let command = supervised_command(supervisor::find(name)?.context("it is not running")?)?;
    stop(name).await?;
    launch(name, &command).await
}

pub(super) async fn stop(name: &str) -> Result<()> {
    let Some(supervisor) = supervisor::find(name)? else {
        return Ok(());
    };
    match kill_process(supervisor, Signal::TERM) {
        Ok(()) | Err(Errno::SRCH) => {}
        Err(error) => return Err(error).with_context(|| format!("cannot signal process {supervisor}")),
    }
    let gone = async {
        while supervisor::find(name)? == Some(supervisor) {
            sleep(POLL).await;
        }
        Ok(())
    };
    timeout(TIMEOUT, gone).await.with_context(|| format!("its supervisor, process {supervisor}, does not stop"))?
}

pub(super) fn end_of_log(name: &str) -> Result<String> {
    Ok(files::end_of(supervisor::log_path(name), TAIL_BYTES)?)
}

async fn launch(name: &str, supervised: &[OsString]) -> Result<()> {
    let log = supervisor::open_log(name)?;
    let mut command = Command::new(own_executable()?);
    command.args(["supervise", name, "--"]).args(supervised).current_dir("/");
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
    command.env_clear().env("PATH", search_path());
    command.envs(INHERITED.iter().filter_map(|name| Some((name, env::var_os(name)?))));
    // SAFETY: between fork and exec the closure makes one system call, and neither allocates nor locks.
    unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) };
    let mut child = command.spawn().context("cannot run its supervisor")?;

    let running = async {
        while supervisor::find(name)?.is_none() {
            if let Some(status) = child.try_wait()? {
                bail!("its supervisor ended ({status}): {}", last_lines(&end_of_log(name)?, 3).join("\n"));
            }
            sleep(POLL).await;
        }
        Ok(())
    };
    timeout(TIMEOUT, running).await.context("its supervisor does not start")?
}

/// The caller's path comes first, since containerd's shim and runc lie wherever containerd itself was found.
fn search_path() -> OsString {
    let own = env::var_os("PATH").filter(|path| !path.is_empty());
    own.into_iter().chain([SYSTEM_PATH.into()]).collect::<Vec<_>>().join(OsStr::new(":"))
}

fn supervised_command(supervisor: Pid) -> Result<Vec<OsString>> {
    let path = format!("/proc/{supervisor}/cmdline");
    Ok(command_in(&fs::read(&path).with_context(|| format!("cannot read {path}"))?))
}

/// The supervisor whose command line this is may be of an earlier release.
fn command_in(line: &[u8]) -> Vec<OsString> {
    let words = line.strip_suffix(b"\0").unwrap_or(line).split(|&byte| byte == 0).map(OsStr::from_bytes);
    words.skip_while(|&word| word != "--").skip(1).map(OsString::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_command_line_names_what_is_supervised() {
        let line = include_str!("../../../testdata/stored/supervisor-arguments-format-1.txt").replace('\n', "\0");
        assert_eq!(command_in(line.as_bytes()), Service::agent("/usr/local/bin/nodectl".into(), false).command());
    }
}
