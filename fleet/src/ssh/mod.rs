//! A connection to a host through the system's `ssh`, so that the user's configuration, agent and known hosts apply.

mod failure;
mod scripts;

use std::cell::RefCell;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result};
use nodectl_cluster::config::SshDestination;
use nodectl_cluster::fault::Fault;
use tempfile::TempDir;
use tokio::io::{self, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};
use tokio::sync::Semaphore;
use tokio::time::timeout;

pub use self::scripts::Greeting;

const OPTIONS: [&str; 7] = [
    // Many hosts cannot share one terminal for their questions.
    "BatchMode=yes",
    "ConnectTimeout=10",
    "ServerAliveInterval=5",
    "ServerAliveCountMax=4",
    "ControlPersist=no",
    "ClearAllForwardings=yes",
    "RemoteCommand=none",
];
/// A jump host is not bound by the options, and may be waiting for an answer.
const OPENING_LIMIT: Duration = Duration::from_secs(60);
const CLOSING_LIMIT: Duration = Duration::from_secs(3);
/// sshd allows ten on one connection.
const SESSIONS: usize = 8;
const COMPLAINT_BYTES: u64 = 16 << 10;
/// Room for the survey of the largest cluster.
const MOST_OUTPUT_BYTES: u64 = 256 << 20;

pub fn socket_directory() -> Result<TempDir> {
    // Not under TMPDIR, which may be too long for a socket's name.
    tempfile::Builder::new().prefix("nodectl-ssh.").tempdir_in("/tmp").context("cannot make a directory in /tmp")
}

pub struct Connection {
    destination: SshDestination,
    socket: PathBuf,
    /// The others share its login. When it ends, the host removes [`Greeting::directory`].
    master: RefCell<Option<Child>>,
    sessions: Semaphore,
    pub greeting: Greeting,
}

pub enum Input<'a> {
    Text(&'a str),
    File(File),
}

impl Connection {
    pub async fn open(destination: &SshDestination, socket: &Path) -> Result<Self, Fault> {
        let mut master = spawn(ssh(destination, socket, true, &scripts::session())?.stdin(Stdio::piped()))?;
        let (stdout, stderr) = (master.stdout.take(), master.stderr.take());
        let complaint = tokio::spawn(start_of(stderr));
        let greet = async {
            let mut lines = BufReader::new(stdout?.take(MOST_OUTPUT_BYTES)).split(b'\n');
            loop {
                // A shell's start-up files may print anything.
                if let Some(greeting) = Greeting::parse(&String::from_utf8_lossy(&lines.next_segment().await.ok()??)) {
                    return Some(greeting);
                }
            }
        };
        let greeting = match timeout(OPENING_LIMIT, greet).await {
            Ok(Some(greeting)) => greeting,
            Ok(None) => {
                let code = master.wait().await.ok().and_then(|status| status.code());
                let complaint = timeout(CLOSING_LIMIT, complaint).await.ok().and_then(Result::ok).unwrap_or_default();
                return Err(failure::to_open(destination, code, &complaint));
            }
            Err(_) => return Err(failure::to_answer(destination, OPENING_LIMIT)),
        };
        let (master, sessions) = (RefCell::new(Some(master)), Semaphore::new(SESSIONS));
        Ok(Self { destination: destination.clone(), socket: socket.into(), master, sessions, greeting })
    }

    /// Runs a command as root, and hands over each line that it prints.
    pub async fn run(&self, words: &[&str], input: Input<'_>, mut on_line: impl FnMut(&str)) -> Result<(), Fault> {
        let _session = self.sessions.acquire().await;
        let (stdin, text) = match input {
            Input::Text(text) => (Stdio::piped(), text),
            Input::File(file) => (file.into(), ""),
        };
        let mut child = spawn(ssh(&self.destination, &self.socket, false, words)?.stdin(stdin))?;
        let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        // A command that stops reading says why in its exit status.
        let feed = async move { stdin?.write_all(text.as_bytes()).await.ok() };
        let listen = async {
            let mut lines = BufReader::new(stdout?.take(MOST_OUTPUT_BYTES)).split(b'\n');
            while let Some(line) = lines.next_segment().await.ok()? {
                on_line(&String::from_utf8_lossy(&line));
            }
            Some(())
        };
        let (_, _, complaint, status) = tokio::join!(feed, listen, start_of(stderr), child.wait());
        match status.ok().and_then(|status| status.code()) {
            Some(0) => Ok(()),
            code => Err(failure::to_run(code, &complaint)),
        }
    }

    /// Copies a file into the session's directory, and gives its path there.
    pub async fn upload(&self, local: &Path, name: &str) -> Result<String, Fault> {
        let unreadable = |error| Fault::new(format!("cannot read {}: {error}", local.display()));
        let file = File::open(local).map_err(unreadable)?;
        let (length, path) = (file.metadata().map_err(unreadable)?.len().to_string(), self.path_of(name));
        let copied = self.run(&scripts::receive(&path, &length), Input::File(file), |_| ()).await;
        copied.map_err(|fault| fault.about(format!("cannot copy {name} to {}", self.greeting.directory)))?;
        Ok(path)
    }

    pub fn path_of(&self, name: &str) -> String {
        format!("{}/{name}", self.greeting.directory)
    }

    pub async fn close(&self) {
        if let Some(mut master) = self.master.take() {
            // Waiting closes its input first.
            timeout(CLOSING_LIMIT, master.wait()).await.ok();
        }
    }
}

fn ssh(destination: &SshDestination, socket: &Path, is_master: bool, words: &[&str]) -> Result<Command, Fault> {
    let mut command = Command::new("ssh");
    command.args(OPTIONS.iter().flat_map(|option| ["-o", option]));
    command.args(["-o", if is_master { "ControlMaster=yes" } else { "ControlMaster=no" }, "-T", "-S"]).arg(socket);
    command.args(destination.port.map(|port| format!("-p{port}")));
    command.args(destination.user.as_ref().map(|user| format!("-l{user}")));
    command.args(["--", &destination.host, &scripts::as_root(words)?]);
    // Ctrl-C is for us, who still have use for the connection.
    command.process_group(0).kill_on_drop(true).stdout(Stdio::piped()).stderr(Stdio::piped());
    Ok(command)
}

fn spawn(command: &mut Command) -> Result<Child, Fault> {
    command.spawn().map_err(|error| Fault::new(format!("cannot run ssh: {error}")).help("install OpenSSH's client"))
}

/// It reads to the end, so that the writer is never kept waiting.
async fn start_of(stream: Option<impl AsyncRead + Unpin>) -> String {
    let mut start = Vec::new();
    if let Some(mut stream) = stream {
        (&mut stream).take(COMPLAINT_BYTES).read_to_end(&mut start).await.ok();
        io::copy(&mut stream, &mut io::sink()).await.ok();
    }
    String::from_utf8_lossy(&start).into_owned()
}
