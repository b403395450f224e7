//! The order in which a control plane's static pods start. A component that finds the one before it missing backs off
//! for seconds, and takes the processor from it meanwhile.

use std::time::Duration;

use nodectl_cluster::access::SYSTEM_NAMESPACE;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::names::NodeName;
use nodectl_host::control_plane;
use nodectl_host::files::Files;
use nodectl_host::health::Prober;
use tokio::time::{sleep, timeout};

use crate::pod::{Pod, PodSource};
use crate::pod_cache::PodCache;
use crate::pods::PodHandles;

/// The order only saves time, so a component that does not come up holds back no other for longer than these.
const BRIEFLY: Duration = Duration::from_secs(2);
const API_SERVER_START: Duration = Duration::from_secs(20);
const GLANCE: Duration = Duration::from_millis(25);
/// The check that passes when an API server has made its RBAC objects.
const ROLES: &str = "poststarthook/rbac/bootstrap-roles";

#[derive(Clone, Copy)]
pub enum Step {
    Sandbox,
    Container,
}

pub struct StartOrder {
    pub node: NodeName,
    pub pods: PodHandles,
    pub cache: PodCache,
}

impl StartOrder {
    /// Waits until `pod` should take this step. Only the components of a control plane ever wait.
    pub async fn await_turn(&self, pod: &Pod, step: Step) {
        let running = async |component| drop(timeout(BRIEFLY, self.until_running(component)).await);
        match (self.component_of(pod), step) {
            (None | Some(Component::Etcd), _) | (Some(Component::ApiServer), Step::Sandbox) => {}
            // etcd listens sooner after its start than the API server calls it.
            (Some(Component::ApiServer), Step::Container) => running(Component::Etcd).await,
            (Some(_), Step::Sandbox) => running(Component::ApiServer).await,
            // A new API server lets anybody ask once it has begun to bind its roles, and the controller-manager's is
            // among the next. It binds the rest in less time than the controller-manager takes to make its certificates.
            (Some(Component::ControllerManager), Step::Container) => {
                drop(timeout(API_SERVER_START, until_api_server_is_healthy(&[ROLES])).await)
            }
            // Started with it, the scheduler would slow that down, and the controller-manager would wait a second.
            (Some(Component::Scheduler), Step::Container) => {
                timeout(API_SERVER_START, self.until_running(Component::ControllerManager)).await.ok();
                drop(timeout(BRIEFLY, until_api_server_is_healthy(&[])).await);
            }
        }
    }

    fn component_of(&self, pod: &Pod) -> Option<Component> {
        let is_system = pod.source == PodSource::File && pod.namespace == SYSTEM_NAMESPACE;
        let stem = pod.name.strip_suffix(self.node.as_str())?.strip_suffix('-').filter(|_| is_system)?;
        Component::ALL.into_iter().find(|component| component.name() == stem)
    }

    /// Ends at once if this node has no such component.
    async fn until_running(&self, component: Component) {
        let is_it = |pod: &Pod| self.component_of(pod) == Some(component);
        if self.pods.all().iter().any(|handle| is_it(&handle.pod())) {
            let runs = self.cache.until(|view| {
                let mut states = view.status.container_statuses.iter().flatten().filter_map(|it| it.state.as_ref());
                is_it(&view.pod) && states.any(|state| state.running.is_some())
            });
            runs.await;
        }
    }
}

/// Ends at once if this node has no API server. It asks more often than a probe may, over one connection.
async fn until_api_server_is_healthy(but_for: &[&str]) {
    let manifest = control_plane::manifest(&Files::default(), Component::ApiServer).ok().flatten();
    let (Some(url), Ok(prober)) = (manifest.and_then(|manifest| manifest.health_url()), Prober::new()) else { return };
    let url = but_for
        .iter()
        .fold(url, |url, check| format!("{url}{}exclude={check}", if url.contains('?') { '&' } else { '?' }));
    while prober.problem(&url).await.is_some() {
        sleep(GLANCE).await;
    }
}
