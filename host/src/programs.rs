//! Finding and running the host's own programs.

use std::env;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use tokio::io::{self, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

/// What systemd gives a service. `su` and cron often leave the `sbin` directories out of root's own.
pub(crate) const SYSTEM_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

const COMPLAINT_BYTES: u64 = 10 << 10;
/// Room for the packet filter rules of a very large cluster.
const MOST_OUTPUT_MIB: u64 = 256;

/// Where the program `name` is, on `PATH` or in the system's directories.
pub fn find(name: &str) -> Option<PathBuf> {
    let own = env::var_os("PATH").unwrap_or_default();
    let directories = env::split_paths(&own).chain(env::split_paths(SYSTEM_PATH));
    directories.map(|directory| directory.join(name)).find(|path| path.is_absolute() && is_executable(path))
}

/// Whether this process was started as `nohup` starts one.
pub fn ignores_hangup() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    // SIGHUP is the first signal.
    ignored.is_some_and(|mask| mask & 1 != 0)
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}

/// What a program prints when it succeeds on `input`. Otherwise the error holds its complaint.
pub async fn output(name: &str, arguments: &[&str], input: &str) -> Result<String> {
    let program = find(name).with_context(|| format!("{name} is not installed"))?;
    let mut command = Command::new(program);
    command.args(arguments);
    run(command, &format!("`{name} {}`", arguments.join(" ")), input, MOST_OUTPUT_MIB).await
}

/// The same for any command, which errors call `name`.
pub async fn run(mut command: Command, name: &str, input: &str, most_output_mib: u64) -> Result<String> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    let mut child = command.spawn().with_context(|| format!("cannot run {name}"))?;
    let stdin = child.stdin.take();
    let feeding = async move {
        if let Some(mut stdin) = stdin {
            // A program that stops reading says why in its exit status.
            stdin.write_all(input.as_bytes()).await.ok();
        }
    };
    let (stderr, mut complaint) = (child.stderr.take(), Vec::new());
    let listening = async {
        let mut stderr = stderr?;
        (&mut stderr).take(COMPLAINT_BYTES).read_to_end(&mut complaint).await.ok()?;
        io::copy(&mut stderr, &mut io::sink()).await.ok()
    };
    let (stdout, mut printed) = (child.stdout.take(), Vec::new());
    let reading = async {
        if let Some(stdout) = stdout {
            let length = stdout.take(most_output_mib << 20).read_to_end(&mut printed).await?;
            ensure!((length as u64) < most_output_mib << 20, "{name} prints {most_output_mib} MiB or more");
        }
        Ok(())
    };
    let running = async {
        let ((), _, status) = tokio::join!(feeding, listening, child.wait());
        status.with_context(|| format!("cannot wait for {name}"))
    };
    let ((), status) = tokio::try_join!(reading, running)?;
    let complaint = String::from_utf8_lossy(&complaint);
    ensure!(status.success(), "{name} failed: {}", complaint.trim());
    Ok(String::from_utf8_lossy(&printed).into_owned())
}
