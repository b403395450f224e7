//! What CRI has no call for, through containerd's own client.

use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Context, Result};
use nodectl_cluster::config::RuntimeSocket;
use nodectl_cluster::fault::Fault;
use tokio::process::{ChildStdin, Command};

use crate::programs;

/// CRI reports an image with this label as pinned, which image garbage collection spares.
const PINNED: &str = "io.cri-containerd.pinned=pinned";
const IS_PINNED: &str = r#"labels."io.cri-containerd.pinned"==pinned"#;

pub struct Ctr {
    program: PathBuf,
    socket: RuntimeSocket,
}

impl Ctr {
    pub fn find(socket: &RuntimeSocket) -> Result<Self, Fault> {
        let missing = || Fault::new("ctr is not installed").help("install it: it comes with containerd");
        Ok(Self { program: programs::find("ctr").ok_or_else(missing)?, socket: socket.clone() })
    }

    /// Imports and unpacks the OCI archive that `feed` writes.
    pub async fn import(
        &self,
        snapshotter: Option<&str>,
        feed: impl AsyncFnOnce(ChildStdin) -> Result<()>,
    ) -> Result<()> {
        let mut command = self.images("import");
        command.args(snapshotter.map(|name| format!("--snapshotter={name}"))).arg("-").stdin(Stdio::piped());
        let mut child = command.spawn().context("cannot run ctr")?;
        let input = child.stdin.take().context("ctr takes no input")?;
        let (fed, finished) = tokio::join!(feed(input), child.wait_with_output());
        match fed {
            // A broken pipe says less than ctr's own complaint; any other failure is the cause of that complaint.
            Err(error) if !is_broken_pipe(&error) => Err(error),
            _ => judge("import", &finished.context("cannot wait for ctr")?),
        }
    }

    pub async fn pin(&self, image: &str) -> Result<()> {
        judge("label", &self.images("label").args([image, PINNED]).output().await.context("cannot run ctr")?)
    }

    /// The names of the images that were pinned. Before 1.6.22 and 1.7.3, containerd does not tell through CRI.
    pub async fn pinned(&self) -> Result<Vec<String>> {
        let mut command = self.images("list");
        command.args(["--quiet", IS_PINNED]).stdout(Stdio::piped());
        let listed = command.output().await.context("cannot run ctr")?;
        judge("list", &listed)?;
        Ok(String::from_utf8_lossy(&listed.stdout).lines().map(String::from).collect())
    }

    fn images(&self, verb: &str) -> Command {
        let mut command = Command::new(&self.program);
        command.args(["--address", self.socket.path(), "--namespace", "k8s.io", "images", verb]);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).kill_on_drop(true);
        command
    }
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
}

fn judge(verb: &str, finished: &std::process::Output) -> Result<()> {
    if finished.status.success() {
        return Ok(());
    }
    Err(Fault::new(format!("`ctr images {verb}` failed ({})", finished.status))
        .evidence(String::from_utf8_lossy(&finished.stderr).lines().map(String::from).collect())
        .help("see that containerd runs and its disk has room, and run the same command again")
        .into())
}
