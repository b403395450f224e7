//! A new pod gets its link only once the agent has put its network policies in force.
//!
//! The plugin sends the agent the name of the attachment as a line. An empty line in return lets it go on, and any other says
//! why not.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::time::timeout;

use super::{Attachment, RUN_DIR};
use crate::durable::{self, PRIVATE, PUBLIC};
use crate::files::Files;

const SOCKET: &str = "/run/nodectl/pod-network/agent.sock";
/// There while the cluster has policies, so that a pod also waits for an agent that is away or has just started.
const POLICIES_EXIST: &str = "/var/lib/nodectl/network-policies";

/// How long the agent may take. It gives its reason before the plugin has given up.
pub const AGENT_LIMIT: Duration = Duration::from_secs(10);
/// For an agent that has yet to hear whether there are policies, on a node that has never seen any.
const BRIEF_LIMIT: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
#[error("the pod must wait for its network policies")]
pub(super) struct Withheld;

pub fn listen() -> Result<UnixListener> {
    durable::make_directory(RUN_DIR, 0o700)?;
    durable::remove(SOCKET)?;
    let listener = UnixListener::bind(SOCKET).with_context(|| format!("cannot listen on {SOCKET}"))?;
    fs::set_permissions(SOCKET, fs::Permissions::from_mode(PRIVATE))?;
    Ok(listener)
}

pub fn require(is_required: bool) -> Result<()> {
    match is_required {
        true => Files::default().write(POLICIES_EXIST, "", PUBLIC).map(drop),
        false => durable::remove(POLICIES_EXIST).map(drop),
    }
}

pub(super) async fn obtain(attachment: &Attachment) -> Result<()> {
    let is_required = || Path::new(POLICIES_EXIST).exists();
    let ask = async {
        let mut agent = BufReader::new(UnixStream::connect(SOCKET).await?);
        agent.write_all(format!("{}\n", attachment.name()).as_bytes()).await?;
        let mut answer = String::new();
        agent.read_line(&mut answer).await?;
        if answer.is_empty() { Err(io::ErrorKind::UnexpectedEof.into()) } else { io::Result::Ok(answer) }
    };
    let answer = async {
        let answer = timeout(if is_required() { AGENT_LIMIT + BRIEF_LIMIT } else { BRIEF_LIMIT }, ask).await;
        let answer = answer.map_err(io::Error::from).flatten().context("nodectl's agent does not answer")?;
        ensure!(answer == "\n", "{}", answer.trim());
        Ok(())
    };
    answer.await.or_else(|error| if is_required() { Err(error.context(Withheld)) } else { Ok(()) })
}
