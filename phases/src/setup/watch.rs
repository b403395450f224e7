//! Keeps an eye on this node's static pods while a command waits, so that a definite fault ends the wait at once.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::path::Path;
use std::pin::pin;
use std::time::Duration;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use nodectl_cluster::config::RuntimeSocket;
use nodectl_cluster::duration;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::names::NodeName;
use nodectl_cluster::record::NodeAgent;
use nodectl_host::control_plane::{self, ControlPlane};
use nodectl_host::files::Files;
use nodectl_host::health::{self, Exit, Prober};
use nodectl_host::runtime::{Error, Runtime};
use tokio::time::{Instant, timeout};

use super::Setup;
use crate::diagnosis;
use crate::preflight::runtime;
use crate::runner::Step;
use crate::waiting::{Poll, until};

/// A component that has run for longer may only have given up waiting for another.
const SHORT_RUN: SignedDuration = SignedDuration::from_secs(10);
/// After this with no container, it is worth finding out what the agent is up against.
const USUAL_START: Duration = Duration::from_secs(4);
const RUNTIME_RESTART: Duration = Duration::from_secs(10);
const GLANCE: Duration = Duration::from_millis(500);

pub struct Watch {
    control_plane: ControlPlane,
    agent: NodeAgent,
    began: Instant,
    /// An exit before this may be one that the operator has since mended.
    since: Cell<Timestamp>,
    runtime_lost: Cell<Option<Instant>>,
    tried_out: RefCell<BTreeSet<Component>>,
    suspected: RefCell<BTreeSet<Component>>,
}

impl Watch {
    pub fn of(setup: &Setup) -> Result<Self> {
        Self::new(&setup.plan.runtime_socket(), setup.plan.name.clone(), setup.choices.agent)
    }

    pub fn new(socket: &RuntimeSocket, node: NodeName, agent: NodeAgent) -> Result<Self> {
        Ok(Self {
            control_plane: ControlPlane { runtime: Runtime::connect(&socket.to_string())?, node },
            agent,
            began: Instant::now(),
            since: Cell::new(Timestamp::now()),
            runtime_lost: Cell::new(None),
            tried_out: RefCell::default(),
            suspected: RefCell::default(),
        })
    }

    /// A container from before its manifest or kubeconfig would answer for one that has yet to prove itself.
    pub async fn stop_if_outdated(&self, component: Component, step: &Step) -> Result<()> {
        let plane = &self.control_plane;
        let mut outdated = plane.older_than(component, Path::new(&component.manifest_path())).await?;
        outdated.extend(plane.with_old_credentials(component).await?);
        if !outdated.is_empty() {
            step.during(&format!("restarting {component}, as its files have changed"), plane.stop(&outdated)).await?;
            self.since.set(Timestamp::now());
        }
        Ok(())
    }

    /// Waits until each component answers at its URL. They come in order, so that the one at fault is the one named.
    pub async fn until_healthy(
        &self,
        components: &[(Component, String)],
        limit: duration::Duration,
        step: &Step,
    ) -> Result<()> {
        let (prober, began) = (Prober::new()?, Instant::now());
        let looked = Cell::new(began);
        for (component, url) in components {
            let look = async || {
                let Some(problem) = prober.problem(url).await else { return Ok(Poll::Done(())) };
                step.waiting(format!(
                    "waiting for {component} at {url}, for {} s: {problem}",
                    began.elapsed().as_secs()
                ));
                if looked.get().elapsed() >= GLANCE {
                    looked.set(Instant::now());
                    self.rule_out_faults(step).await?;
                }
                Ok(Poll::NotYet(problem))
            };
            match until(limit.0.saturating_sub(began.elapsed()), look).await? {
                Ok(()) => {
                    step.note(format!("{component} is healthy"));
                    step.mark(component.name(), self.start_of(*component).await.unwrap_or_else(Timestamp::now));
                }
                Err(problem) => {
                    let message = format!("{component} is not healthy after {limit}: {url}: {problem}");
                    let mut fault = diagnosis::of_component(&self.control_plane, *component, message).await;
                    let slow = "on a slow host, raise timeouts.controlPlaneComponentHealthCheck";
                    fault.help = fault.help.map(|help| format!("{help}; {slow}"));
                    return Err(fault.into());
                }
            }
        }
        Ok(())
    }

    async fn start_of(&self, component: Component) -> Option<Timestamp> {
        let newest = self.control_plane.containers(component).await.ok()?.pop()?;
        let status = self.control_plane.runtime.container_status(&newest.id).await.ok()?;
        Timestamp::from_nanosecond(status.started_at.into()).ok()
    }

    /// Does `work`, which waits for something that needs the components.
    pub async fn guard<T>(&self, step: &Step, work: impl Future<Output = Result<T>>) -> Result<T> {
        let mut work = pin!(work);
        loop {
            match timeout(GLANCE, &mut work).await {
                Ok(outcome) => return outcome,
                Err(_) => self.rule_out_faults(step).await?,
            }
        }
    }

    /// Fails if a component cannot come up by itself.
    pub async fn rule_out_faults(&self, step: &Step) -> Result<(), Fault> {
        for component in Component::ALL.into_iter().filter(|it| Path::new(&it.manifest_path()).exists()) {
            let containers = match self.control_plane.containers(component).await {
                Ok(containers) => containers,
                Err(error) => return self.bear_with(error).await,
            };
            self.runtime_lost.set(None);
            match containers.last() {
                Some(newest) => {
                    self.judge(component, health::exit_of(&self.control_plane.runtime, newest).await, step)?
                }
                None if self.began.elapsed() > USUAL_START => self.try_out(component, step).await?,
                None => {}
            }
        }
        Ok(())
    }

    fn judge(&self, component: Component, exit: Option<Exit>, step: &Step) -> Result<(), Fault> {
        let Some(exit) = exit.filter(|exit| exit.tries > 1 && exit.at > self.since.get()) else { return Ok(()) };
        if exit.ran.is_none_or(|ran| ran < SHORT_RUN) && !diagnosis::lacks_address(&exit) {
            return Err(diagnosis::of_exit(component, &exit));
        }
        if self.suspected.borrow_mut().insert(component) {
            step.suspect(Fault { help: None, ..diagnosis::of_exit(component, &exit) });
        }
        Ok(())
    }

    /// Takes the steps that the agent must take before there is a container, in order to see one fail.
    async fn try_out(&self, component: Component, step: &Step) -> Result<(), Fault> {
        if !self.tried_out.borrow_mut().insert(component) {
            return Ok(());
        }
        let runtime = &self.control_plane.runtime;
        if self.tried_out.borrow().len() == 1
            && let Err(Error::Failed(why) | Error::NotFound(why)) =
                step.during("trying a sandbox", runtime.try_sandbox()).await
        {
            return Err(runtime::no_sandbox(runtime, why).await.about(component));
        }
        let Ok(Some(manifest)) = control_plane::manifest(&Files::default(), component) else { return Ok(()) };
        for image in manifest.images() {
            if matches!(runtime.has_image(image).await, Ok(false))
                && let Err(error) = step.during(&format!("pulling {image}"), runtime.pull_image(image)).await
            {
                let fault = runtime::unpullable(image, &error).about(component);
                match self.agent {
                    NodeAgent::Embedded => return Err(fault),
                    // It may have credentials that we lack.
                    NodeAgent::Kubelet => step.suspect(fault),
                }
            }
        }
        Ok(())
    }

    async fn bear_with(&self, error: Error) -> Result<(), Fault> {
        let lost = self.runtime_lost.get().unwrap_or_else(Instant::now);
        self.runtime_lost.set(Some(lost));
        match error {
            Error::Unreachable { .. } if lost.elapsed() > RUNTIME_RESTART => {
                Err(runtime::down(error.to_string()).await)
            }
            _ => Ok(()),
        }
    }
}
