//! `doctor`: examines this node with the checks of preflight and of the waits. It changes nothing.

mod cluster;
mod network;
mod node;
mod packets;
mod policies;
pub mod report;
mod settings;

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::Result;
use futures::FutureExt;
use futures::future::{LocalBoxFuture, join_all};
use nodectl_cluster::config::RuntimeSocket;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::names::NodeName;
use nodectl_cluster::paths;
use nodectl_cluster::record::{NodeAgent, NodeRecord, Role};

use crate::environment::Environment;
use crate::local;
use crate::preflight::{Checks, machine};
use crate::request::Options;
use crate::runner::{Event, Step, faults_of};

/// Fails `Checks` for each fault, and says what it found if there is none.
type Check = for<'a, 'b> fn(&'a LocalNode, &'a mut Checks<'b>) -> LocalBoxFuture<'a, Result<Seen>>;

const EXAMINATIONS: [(&str, Check); 13] = [
    // First, as all else fails with it.
    ("address", |local_node, checks| settings::address(local_node, checks).boxed_local()),
    ("machine", |local_node, checks| node::machine(local_node, checks).boxed_local()),
    ("runtime", |local_node, _| node::runtime(local_node).boxed_local()),
    ("agent", |local_node, _| node::agent(local_node).boxed_local()),
    ("static pods", |local_node, checks| node::static_pods(local_node, checks).boxed_local()),
    ("PKI", |local_node, checks| async { node::pki(local_node, checks) }.boxed_local()),
    ("etcd", |local_node, checks| cluster::etcd(local_node, checks).boxed_local()),
    ("node", |local_node, checks| cluster::node(local_node, checks).boxed_local()),
    ("settings", |local_node, checks| settings::settings(local_node, checks).boxed_local()),
    ("snapshots", |local_node, checks| settings::snapshots(local_node, checks).boxed_local()),
    ("pod network", |local_node, checks| network::examine(local_node, checks).boxed_local()),
    ("clock", |local_node, _| cluster::clock(local_node).boxed_local()),
    ("disk", |local_node, checks| async { node::disk(local_node, checks) }.boxed_local()),
];

pub struct Finding {
    pub subject: &'static str,
    /// None where there are faults.
    pub seen: Option<Seen>,
    pub faults: Vec<Fault>,
    pub warnings: Vec<Fault>,
}

pub enum Seen {
    Well(String),
    /// Not examined, for this reason.
    Not(&'static str),
}

/// The node, known from whichever of its files are left.
struct LocalNode {
    environment: Rc<Environment>,
    name: NodeName,
    socket: RuntimeSocket,
    /// None on a node that kubeadm set up.
    record: Option<NodeRecord>,
}

pub async fn examine(options: &Options) -> Result<Vec<Finding>> {
    let local_node = &LocalNode::find(options)?;
    let examine =
        |(subject, check): (_, Check)| Finding::of(subject, async move |checks| check(local_node, checks).await);
    Ok(join_all(EXAMINATIONS.map(examine)).await)
}

/// Takes one of the node's pod addresses for as long as it runs.
pub async fn send_packets(options: &Options) -> Result<Vec<Finding>> {
    Ok(packets::examine(&LocalNode::find(options)?).await)
}

/// Fails unless this run may examine it.
fn this_host(options: &Options) -> Result<Environment> {
    let environment = Environment::new(options);
    environment.permit("examine this host")?;
    machine::require_root()?;
    Ok(environment)
}

impl Finding {
    async fn of(subject: &'static str, examination: impl AsyncFnOnce(&mut Checks) -> Result<Seen>) -> Self {
        let warnings = Rc::new(RefCell::new(Vec::new()));
        let heard = warnings.clone();
        let step = Step::new(move |event| {
            if let Event::Warning(fault) | Event::Suspicion(fault) = event {
                heard.borrow_mut().push(fault);
            }
        });
        let mut checks = Checks::new(&step, &[]);
        let outcome = examination(&mut checks).await;
        let mut faults = checks.into_faults();
        faults.extend(outcome.as_ref().err().into_iter().flat_map(faults_of));
        Self { subject, seen: outcome.ok().filter(|_| faults.is_empty()), faults, warnings: warnings.take() }
    }
}

impl LocalNode {
    fn find(options: &Options) -> Result<Self> {
        let environment = Rc::new(this_host(options)?);
        let record = environment.record()?;
        if record.is_none()
            && ![paths::KUBELET_KUBECONFIG, paths::KUBELET_CONFIG].iter().any(|it| environment.files.exists(it))
        {
            let help = "`nodectl init phase preflight` says whether it could be one";
            return Err(Fault::new("this host is not a node").help(help).into());
        }
        let name =
            record.as_ref().map(|record| record.name.clone()).or_else(|| local::certified_name(&environment).ok());
        let name = name.map_or_else(nodectl_host::machine::hostname, Ok)?;
        Ok(Self { socket: local::socket(&environment).unwrap_or_default(), environment, name, record })
    }

    fn agent(&self) -> NodeAgent {
        self.record.as_ref().map_or(NodeAgent::Kubelet, |record| record.node_agent)
    }

    fn is_control_plane(&self) -> bool {
        self.record.as_ref().is_some_and(|record| record.role != Role::Worker)
            || self.environment.files.exists(Component::ApiServer.manifest_path())
    }

    /// The advice for what a second run puts right.
    fn run_again(&self) -> String {
        let is_first = self.record.as_ref().is_some_and(|record| record.role == Role::FirstControlPlane);
        format!("run the same `nodectl {}` again", if is_first { "init" } else { "join" })
    }
}
