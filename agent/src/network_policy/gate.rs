//! Answers the plugin, which holds a new pod back until its rules are in force.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use futures::StreamExt;
use nodectl_host::netfilter::conntrack;
use nodectl_host::pod_network::clearance::{self, AGENT_LIMIT};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::sync::{Notify, watch};
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};

use crate::backoff::Backoff;
use crate::waiting::found;

const LONGEST_REQUEST: u64 = 128;
const MOST_CALLERS: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cleared {
    /// For this reason.
    Nobody(String),
    /// The cluster has no policy.
    Everybody,
    /// By the names of their attachments.
    These(BTreeSet<String>),
}

/// Never ends. `arrivals` is told of each pod that asks.
pub async fn serve(cleared: &watch::Sender<Cleared>, arrivals: &Notify) {
    let listener = Backoff::new("new pods cannot ask for their policies").until(|| async { clearance::listen() }).await;
    let callers = futures::stream::repeat(()).then(|()| listener.accept());
    let serving = callers.for_each_concurrent(MOST_CALLERS, |caller| async {
        match caller {
            // A plugin that has gone needs no answer.
            Ok((caller, _)) => drop(timeout(2 * AGENT_LIMIT, answer(caller, cleared, arrivals)).await),
            Err(_) => sleep(AGENT_LIMIT).await,
        }
    });
    serving.await;
}

async fn answer(mut caller: UnixStream, cleared: &watch::Sender<Cleared>, arrivals: &Notify) -> Result<()> {
    let mut name = String::new();
    BufReader::new((&mut caller).take(LONGEST_REQUEST)).read_line(&mut name).await?;
    arrivals.notify_one();
    let refusal = clear(name.trim(), cleared).await.err().map(|error| format!("{error:#}").replace('\n', " "));
    Ok(caller.write_all(format!("{}\n", refusal.unwrap_or_default()).as_bytes()).await?)
}

async fn clear(name: &str, cleared: &watch::Sender<Cleared>) -> Result<()> {
    let is_under_policies = |cleared: &Cleared| match cleared {
        Cleared::Everybody => Some(false),
        Cleared::These(names) if names.contains(name) => Some(true),
        Cleared::These(_) | Cleared::Nobody(_) => None,
    };
    match timeout(AGENT_LIMIT, found(&mut cleared.subscribe(), is_under_policies)).await {
        Ok(false) => Ok(()),
        Ok(true) => {
            let addresses: Vec<_> = name.split(' ').flat_map(str::parse).collect();
            // The connections of an address's last holder would count as established.
            spawn_blocking(move || conntrack::forget_addresses(&addresses)).await?
        }
        Err(_) => match &*cleared.borrow() {
            Cleared::Nobody(why) => bail!("{why}"),
            _ => bail!("the API server does not show the pod"),
        },
    }
}
