//! This node's control plane, as its manifests and the runtime show it.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use nodectl_cluster::manifests::{Component, Manifest};
use nodectl_cluster::names::NodeName;
use nodectl_cluster::paths;

use crate::files::Files;
use crate::health;
use crate::runtime::cri::{Container, ContainerState};
use crate::runtime::{Error, Runtime};

/// Enough to finish requests. An API server would linger for its clients' watches.
const GRACE: Duration = Duration::from_secs(10);
/// An API server calls itself with a certificate that it makes at its start, for three years.
const LONGEST_RUN: SignedDuration = SignedDuration::from_hours(2 * 365 * 24);

pub fn manifest(files: &Files, component: Component) -> Result<Option<Manifest>> {
    let path = component.manifest_path();
    Ok(files.read(&path)?.map(|bytes| Manifest::parse(&bytes)).transpose().map_err(|fault| fault.at(path))?)
}

pub struct ControlPlane {
    pub runtime: Runtime,
    pub node: NodeName,
}

impl ControlPlane {
    /// The oldest first.
    pub async fn containers(&self, component: Component) -> Result<Vec<Container>, Error> {
        health::containers_of(&self.runtime, &format!("{component}-{}", self.node), component.name()).await
    }

    /// Those that still run with a kubeconfig that has been replaced, or with a certificate of their own making that
    /// is about to expire.
    pub async fn with_old_credentials(&self, component: Component) -> Result<Vec<Container>, Error> {
        match (component, component.kubeconfig()) {
            (Component::ApiServer, _) => {
                self.running_before(component, Timestamp::now().checked_sub(LONGEST_RUN).ok()).await
            }
            (_, Some(own)) => self.older_than(component, &Path::new(paths::KUBERNETES_DIR).join(own.file_name())).await,
            (_, None) => Ok(Vec::new()),
        }
    }

    /// Those that have been running since before `file` was written.
    pub async fn older_than(&self, component: Component, file: &Path) -> Result<Vec<Container>, Error> {
        let written = file.metadata().and_then(|found| found.modified()).ok().and_then(|at| at.try_into().ok());
        // After the clock was set back, every new container would look old.
        self.running_before(component, written.filter(|written| *written <= Timestamp::now())).await
    }

    async fn running_before(&self, component: Component, time: Option<Timestamp>) -> Result<Vec<Container>, Error> {
        let Some(time) = time else { return Ok(Vec::new()) };
        let mut containers = self.containers(component).await?;
        containers.retain(|it| is_running(it) && i128::from(it.created_at) < time.as_nanosecond());
        Ok(containers)
    }

    /// The node's agent starts their successors.
    pub async fn stop(&self, containers: &[Container]) -> Result<(), Error> {
        for container in containers {
            self.runtime.stop_container(&container.id, GRACE).await?;
        }
        Ok(())
    }

    /// Removes the containers of components that wait for their next try, and says whether there were any. An agent
    /// that starts after this tries at once.
    pub async fn forget_crashes(&self) -> Result<bool, Error> {
        let mut were_any = false;
        for component in Component::ALL {
            let containers = self.containers(component).await?;
            if containers.iter().all(|container| container.state() == ContainerState::ContainerExited) {
                for container in containers {
                    self.runtime.remove_container(&container.id).await?;
                    were_any = true;
                }
            }
        }
        Ok(were_any)
    }
}

pub fn is_running(container: &Container) -> bool {
    container.state() == ContainerState::ContainerRunning
}
