//! Finds plugins by their sockets, and takes each through the handshake to the [`Handler`] of its type.
//! It also has what it takes to call them, and to serve them.

mod authority;
mod handshake;
mod retry;
mod rpc;
mod serving;
mod sockets;

use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use futures::future::BoxFuture;
use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;

pub use self::retry::{CallBackoff, until_done};
pub use self::rpc::{RpcError, call, call_within, dial};
pub use self::serving::{listen, serve};
pub use self::sockets::Socket;
use self::sockets::Sockets;
use crate::backoff::Backoff;

/// What a plugin says of itself.
pub struct Plugin {
    pub name: String,
    pub endpoint: PathBuf,
    pub supported_versions: Vec<String>,
}

/// Why a handler does not take a plugin. The plugin is told.
pub enum Refusal {
    /// Another try would change nothing.
    Unsuitable(anyhow::Error),
    Failed(anyhow::Error),
}

/// What a handler does for a registered plugin. It is dropped when the plugin dies or its socket goes.
pub type Upkeep<'a> = BoxFuture<'a, Infallible>;

/// The part of the agent that uses one type of plugin.
pub trait Handler: Send + Sync {
    /// As a plugin names it, such as `CSIPlugin`.
    fn plugin_type(&self) -> &'static str;

    /// What messages call such a plugin.
    fn noun(&self) -> &'static str;

    /// All the sockets that there are now. Any new one may be this handler's, until `register` or `deregister` says.
    fn note_sockets(&self, _: &BTreeSet<Socket>) {}

    fn register<'a>(&'a self, socket: &'a Socket, plugin: Plugin) -> BoxFuture<'a, Result<Upkeep<'a>, Refusal>>;

    /// The socket is no plugin's of this type, or no longer.
    fn deregister(&self, _: &Socket) {}
}

pub async fn run(handlers: Arc<[Arc<dyn Handler>]>) -> Result<()> {
    let mut sockets = Sockets::watch()?;
    let mut handshakes = BTreeMap::new();
    let mut backoff = Backoff::new("cannot look for plugins");
    loop {
        let found = match sockets.scan() {
            Ok(found) => found,
            Err(error) => {
                sleep(backoff.failed(&error)).await;
                continue;
            }
        };
        backoff.reset();
        handlers.iter().for_each(|handler| handler.note_sockets(&found));
        handshakes.retain(|socket, _| found.contains(socket));
        for socket in found {
            handshakes.entry(socket).or_insert_with_key(|socket| {
                AbortOnDropHandle::new(tokio::spawn(handshake::attend(handlers.clone(), socket.clone())))
            });
        }
        sockets.changed().await;
    }
}
