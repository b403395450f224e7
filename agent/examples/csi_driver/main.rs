//! The CSI driver that the lab tests the agent against. It makes real mounts, so run it only on a lab host.
//!
//! Its one argument is [`Settings`], as JSON.

mod authority;
mod disks;
mod journal;
mod node;
mod registration;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use anyhow::{Context, Result};
use serde::Deserialize;
use tokio::net::UnixListener;
use tokio::signal::unix::{SignalKind, signal};

use self::journal::Journal;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Settings {
    name: String,
    /// Tells apart the processes that share a name and a home. It is also the node id.
    instance: String,
    /// Holds the [`disks`] and the [`journal`].
    home: PathBuf,
    registration: PathBuf,
    endpoint: PathBuf,
    versions: Vec<String>,
    topology: BTreeMap<String, String>,
    /// CSI's names for a node's capabilities.
    abilities: Vec<String>,
}

struct Driver {
    settings: Settings,
    journal: Journal,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let settings: Settings = serde_json::from_str(&env::args().nth(1).context("usage: csi_driver SETTINGS")?)?;
    let driver = Arc::new(Driver { journal: Journal::new(&settings.home, &settings.instance)?, settings });
    let Settings { endpoint, registration, .. } = &driver.settings;
    let mut termination = signal(SignalKind::terminate())?;
    let node = axum::serve(listen(endpoint)?, node::routes(driver.clone()));
    let registrar = axum::serve(authority::Lenient(listen(registration)?), registration::routes(driver.clone()));
    tokio::select! {
        ended = node.into_future() => ended?,
        ended = registrar.into_future() => ended?,
        _ = termination.recv() => {}
    }
    Ok([registration, endpoint].into_iter().try_for_each(fs::remove_file)?)
}

/// Takes the place of the socket that a killed process has left.
fn listen(socket: &Path) -> Result<UnixListener> {
    socket.parent().map(fs::create_dir_all).transpose()?;
    nodectl_host::durable::remove(socket)?;
    UnixListener::bind(socket).with_context(|| format!("cannot listen at {}", socket.display()))
}
