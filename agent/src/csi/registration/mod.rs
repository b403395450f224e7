//! Finds drivers by their sockets, and takes each through the handshake.

mod handshake;
mod sockets;
mod version;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;

pub use self::sockets::Socket;
use self::sockets::Sockets;
pub use self::version::Version;
use crate::Agent;
use crate::backoff::Backoff;

pub async fn run(agent: &Arc<Agent>) -> Result<()> {
    let mut sockets = Sockets::watch()?;
    let mut handshakes = BTreeMap::new();
    let mut backoff = Backoff::new("cannot look for CSI drivers");
    loop {
        let found = match sockets.scan() {
            Ok(found) => found,
            Err(error) => {
                sleep(backoff.failed(&error)).await;
                continue;
            }
        };
        backoff.reset();
        agent.csi.roster.send_if_modified(|roster| roster.replace(found.iter().cloned()));
        handshakes.retain(|socket, _| found.contains(socket));
        for socket in found {
            handshakes.entry(socket).or_insert_with_key(|socket| {
                AbortOnDropHandle::new(tokio::spawn(handshake::attend(agent.clone(), socket.clone())))
            });
        }
        sockets.changed().await;
    }
}
