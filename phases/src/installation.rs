//! Makes the program that runs this machine's nodectl.

use std::fs::File;
use std::io;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result};
use nodectl_cluster::paths;
use nodectl_cluster::record::NodeAgent;
use nodectl_host::durable::{self, Draft, EXECUTABLE};
use nodectl_host::services;

use crate::environment::Environment;
use crate::local::Local;
use crate::request::Options;
use crate::runner::Step;
use crate::setup::agent;

/// An agent that runs is restarted from it. Its pods keep running.
pub async fn install_self(step: &Step) -> Result<()> {
    let (options, path) = (Options::default(), Path::new(paths::INSTALLED_PROGRAM));
    let environment = Rc::new(Environment::new(&options));
    environment.lock().await?;
    let running = if services::agent_is_running().await { environment.record()? } else { None };
    durable::remove_drafts(Path::new(paths::PROGRAMS_DIR))?;
    let draft = Draft::new(path)?;
    File::open("/proc/self/exe")
        .and_then(|mut own| io::copy(&mut own, &mut draft.file()))
        .with_context(|| format!("cannot write {}", path.display()))?;
    draft.commit(EXECUTABLE)?;
    step.note(format!("writing {}", path.display()));

    let Some(record) = running else { return Ok(()) };
    services::restart_agent_from(path, record.node_agent == NodeAgent::Kubelet).await?;
    step.note("the agent is restarted");
    // A node that has not finished joining has nothing to be healthy with.
    match Local::examine(&environment) {
        Ok(local) => agent::wait_until_healthy(&local.setup_alone(&environment, &options).await?, step).await,
        Err(_) => Ok(()),
    }
}
