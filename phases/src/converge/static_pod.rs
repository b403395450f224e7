//! Follows one component of this node through the runtime, while its manifest changes.

use std::future::pending;
use std::io::ErrorKind;
use std::time::Duration;

use anyhow::Result;
use futures::future::OptionFuture;
use jiff::Timestamp;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::{Component, Manifest};
use nodectl_cluster::upgrade::Installed;
use nodectl_host::control_plane::{ControlPlane, is_running};
use nodectl_host::health::{self, Prober};
use nodectl_host::runtime::cri::Container;
use nodectl_host::runtime::{Runtime, labels};
use tokio::net::TcpStream;
use tokio::time::sleep;

use crate::runner::Step;
use crate::setup::{Setup, agent};
use crate::waiting::{Poll, until};

const LAST_REQUESTS: Duration = Duration::from_secs(5);

pub struct StaticPod<'a> {
    setup: &'a Setup,
    component: Component,
    plane: ControlPlane,
}

/// Why a pod was not seen healthy.
pub enum NotHealthy {
    /// It has run, and failed.
    KeepsExiting(Fault),
    Otherwise(anyhow::Error),
}

impl<E: Into<anyhow::Error>> From<E> for NotHealthy {
    fn from(error: E) -> Self {
        Self::Otherwise(error.into())
    }
}

impl NotHealthy {
    pub fn into_error(self) -> anyhow::Error {
        match self {
            Self::KeepsExiting(fault) => fault.into(),
            Self::Otherwise(error) => error,
        }
    }
}

impl<'a> StaticPod<'a> {
    pub fn new(setup: &'a Setup, component: Component) -> Result<Self> {
        let runtime = Runtime::connect(&setup.plan.runtime_socket().to_string())?;
        Ok(Self { setup, component, plane: ControlPlane { runtime, node: setup.plan.name.clone() } })
    }

    /// That of the pod which ran last.
    pub async fn uid(&self) -> Result<Option<String>> {
        Ok(self.containers().await?.last().and_then(pod_uid).map(String::from))
    }

    /// Takes the manifest away, and waits until nothing runs.
    pub async fn stop(&self, step: &Step) -> Result<()> {
        self.setup.environment.files.remove(self.component.manifest_path())?;
        step.waiting(format!("waiting for {} to stop", self.component));
        let look = async || {
            // One that was only created may never be started, once its pod is on the way out.
            let is_gone = self.containers().await.is_ok_and(|containers| !containers.iter().any(is_running));
            Ok(if is_gone { Poll::Done(()) } else { Poll::NotYet(String::new()) })
        };
        let limit = self.setup.timeouts.upgrade_manifests;
        match until(limit, look).await? {
            Ok(()) => Ok(()),
            Err(_) => Err(self.blame_agent(format!("{} has not stopped after {limit}", self.component)).await.into()),
        }
    }

    /// Waits until the pod of `new` has taken over from that of `old`, which has this `uid`.
    pub async fn succeed(
        &self,
        old: Option<&Manifest>,
        new: &Manifest,
        uid: Option<&str>,
        since: Timestamp,
        step: &Step,
    ) -> Result<()> {
        let hurry = async {
            // Failing this, the agent kills it in its own time.
            OptionFuture::from(old.map(|old| self.cut_watches_short(old, uid))).await;
            pending().await
        };
        tokio::select! {
            outcome = self.prove(new, uid, since, step) => outcome.map_err(NotHealthy::into_error)?,
            () = hurry => {}
        }
        self.confirm_minor(new).await
    }

    /// An image's tag is only a claim, and the rules of skew rest on it.
    async fn confirm_minor(&self, manifest: &Manifest) -> Result<()> {
        let Some(url) = manifest.health_url().filter(|_| self.component == Component::ApiServer) else { return Ok(()) };
        let reported = Installed::reported(&Prober::new()?.version(&url).await.unwrap_or_default());
        match Installed::of_image(manifest.image()).version().zip(reported.version()) {
            Some((tagged, found)) if tagged.minor() != found.minor() => {
                Err(Fault::new(format!("{} from {} says that it is {reported}", self.component, manifest.image()))
                    .into())
            }
            _ => Ok(()),
        }
    }

    /// Waits until the manifest's pod alone runs, and is healthy. It fails once a restart of it `since` has exited.
    ///
    /// Each manifest makes a pod of its own uid. That of the `forerunner` answers probes until it has stopped.
    pub async fn prove(
        &self,
        manifest: &Manifest,
        forerunner: Option<&str>,
        since: Timestamp,
        step: &Step,
    ) -> Result<(), NotHealthy> {
        let (component, timeouts) = (self.component, &self.setup.timeouts);
        step.waiting(format!("waiting for the node agent to start {component}"));
        let crash =
            |error: anyhow::Error| error.downcast().map_or_else(NotHealthy::Otherwise, NotHealthy::KeepsExiting);
        let has_begun = async || Ok(self.obstacle(forerunner, since).await?.map_or(Poll::Done(()), Poll::NotYet));
        if let Err(why) = until(timeouts.upgrade_manifests, has_begun).await.map_err(crash)? {
            let message = format!("{component} has not started after {}: {why}", timeouts.upgrade_manifests);
            return Err(self.blame_agent(message).await.into());
        }

        let (prober, url) = (Prober::new()?, manifest.health_url());
        step.waiting(format!("waiting for {component} to be healthy"));
        let is_healthy = async || {
            let problem = match &url {
                Some(url) => prober.problem(url).await.map(|problem| format!("{url}: {problem}")),
                None => None,
            };
            Ok(self.obstacle(forerunner, since).await?.or(problem).map_or(Poll::Done(()), Poll::NotYet))
        };
        let limit = timeouts.control_plane_component_health_check;
        if let Err(why) = until(limit, is_healthy).await.map_err(crash)? {
            let fault =
                Fault::new(format!("{component} from {} is not healthy after {limit}: {why}", manifest.image()));
            return Err(fault.evidence(self.last_words().await.unwrap_or_default()).into());
        }
        step.note(format!("{component} is healthy"));
        Ok(())
    }

    /// An API server that has stopped listening lingers for its clients' watches, until it is killed half a minute
    /// later. Its successor cannot start before that, so it gets only the time to finish its requests.
    async fn cut_watches_short(&self, old: &Manifest, uid: Option<&str>) -> Result<()> {
        let Some(address) = old.health_address().filter(|_| self.component == Component::ApiServer) else {
            return Ok(());
        };
        while !TcpStream::connect(address).await.is_err_and(|error| error.kind() == ErrorKind::ConnectionRefused) {
            sleep(Duration::from_millis(250)).await;
        }
        sleep(LAST_REQUESTS).await;
        for container in self.containers().await?.iter().filter(|container| pod_uid(container) == uid) {
            self.plane.runtime.stop_container(&container.id, Duration::ZERO).await?;
        }
        Ok(())
    }

    /// Why that pod is not the one that runs. The error is that it keeps exiting.
    async fn obstacle(&self, forerunner: Option<&str>, since: Timestamp) -> Result<Option<String>, Fault> {
        let containers = match self.containers().await {
            Ok(containers) => containers,
            Err(error) => return Ok(Some(error.to_string())),
        };
        let (own, others): (Vec<_>, Vec<_>) = containers.iter().partition(|container| pod_uid(container) != forerunner);
        let Some(newest) = own.last().filter(|_| !others.into_iter().any(is_running)) else {
            return Ok(Some("the pod before it has not given way".into()));
        };
        if is_running(newest) {
            return Ok(None);
        }
        let is_recent = i128::from(newest.created_at) > since.as_nanosecond();
        match health::exit_of(&self.plane.runtime, newest).await {
            Some(exit) if is_recent && exit.tries > 1 => {
                let message = format!("{} keeps exiting (code {}, {} tries)", self.component, exit.code, exit.tries);
                Err(Fault::new(message).evidence(exit.last_words))
            }
            _ => Ok(Some("its container does not run".into())),
        }
    }

    async fn containers(&self) -> Result<Vec<Container>> {
        Ok(self.plane.containers(self.component).await?)
    }

    async fn last_words(&self) -> Option<Vec<String>> {
        let newest = self.containers().await.ok()?.pop()?;
        Some(health::last_words(&self.plane.runtime.container_status(&newest.id).await.ok()?))
    }

    async fn blame_agent(&self, message: String) -> Fault {
        agent::blame(self.setup.choices.agent, message).await
    }
}

fn pod_uid(container: &Container) -> Option<&str> {
    container.labels.get(labels::POD_UID).map(String::as_str)
}
