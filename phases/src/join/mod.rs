//! `join`: makes this machine a worker or a further control plane of a cluster.

mod bootstrap;
mod control_plane;
mod discovery;
mod etcd;
mod node_name;
mod preflight;
mod rerun;
mod table;

use std::cell::Cell;
use std::path::Path;
use std::rc::Rc;

use anyhow::Result;
use futures::future::try_join;
use nodectl_cluster::config::{JoinConfiguration, Kind};
use nodectl_cluster::fault::Fault;
use nodectl_cluster::kubeconfig::Kubeconfig;
use nodectl_cluster::names::NodeName;
use nodectl_cluster::patches::Patches;
use nodectl_cluster::paths;
use nodectl_cluster::plan::Plan;
use nodectl_cluster::record::{NodeAgent, NodeRecord, Role};
use nodectl_cluster::settings::{Applied, Settings};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

pub use self::table::ETCD_JOIN;
use crate::bundle::Bundle;
use crate::clients::api::Api;
use crate::environment::Environment;
use crate::local::Local;
use crate::request::{Options, Request};
use crate::runner::{Flag, Phase, Selection, Step, Workflow};
use crate::settings::rerun::{Given, Written};
use crate::setup::stored::Stored;
use crate::setup::{Choices, Setup, node, node_address, read_patches, surroundings};
use crate::{relocation, settings};

pub struct Join {
    environment: Rc<Environment>,
    configuration: JoinConfiguration,
    options: Options,
    name: NodeName,
    patches: Patches,
    bundle: Option<Rc<Bundle>>,
    /// What an earlier run settled on.
    record: Option<NodeRecord>,
    given: Given,
    /// The whole command, on a node that has joined.
    is_rerun: bool,
    /// Whether none of the phases that write the node's files is skipped.
    writes_every_file: bool,
    written: Written,
    cluster: OnceCell<Found>,
    /// Who had claimed the node's name when this run found that it may have it.
    predecessor: OnceCell<Option<String>>,
    /// Whether this run has put a member into etcd, which a failure must take out again.
    has_added_member: Cell<bool>,
}

/// The cluster, once it is found and trusted.
struct Found {
    /// With the token, or with the node's own certificate if it has one.
    kubeconfig: Kubeconfig,
    /// With the token, even then.
    joiner: Kubeconfig,
    api: Api,
    setup: Setup,
    /// The cluster's `KubeletConfiguration`.
    kubelet: Value,
    settings: Settings,
}

impl Workflow for Join {
    const PHASES: &[Phase<Self>] = table::PHASES;
    const KINDS: &[Kind] = &[Kind::Join];
    const POSITIONAL: Option<Flag> = Some(Flag::Server);

    async fn prepare(request: Request, selection: &Selection<Self>, step: &Step) -> Result<Self> {
        let (mut configuration, options) = (request.configuration.join, request.options);
        let environment = Rc::new(Environment::new(&options));
        if selection.count("preflight") > 0 {
            environment.permit("check or start this host's services")?;
        }
        if options.bundle.is_some() && selection.skips("preflight") {
            step.warn(Bundle::not_loaded());
        }
        if options.auto_renewal.is_some() && configuration.control_plane.is_none() && selection.is_whole() {
            let help = "a worker's own certificate follows rotateCertificates in its KubeletConfiguration";
            return Err(Fault::new("--auto-renew-certificates is only for a control plane").help(help).into());
        }
        environment.lock().await?;
        let record = environment.record()?;
        let registration = &mut configuration.node_registration;
        registration.cri_socket = Some(surroundings::runtime_socket(&environment, registration.cri_socket.take())?);
        let name = surroundings::node_name(&environment, registration, record.as_ref())?;
        let patches = read_patches(&environment.files, &configuration.patches, step)?;
        let has_joined = record.is_some() && environment.files.exists(paths::KUBELET_KUBECONFIG);
        let earlier = if has_joined { environment.applied()? } else { Applied::default() };
        let mut join = Self {
            given: rerun::given(&configuration, &options, &patches, earlier),
            is_rerun: has_joined && selection.is_whole() && environment.is_this_machine(),
            writes_every_file: selection.has_all(&["control-plane-prepare", "kubelet-start"]),
            written: rerun::written_by(selection),
            name,
            patches,
            bundle: Bundle::requested(&environment.files, &options)?,
            cluster: OnceCell::new(),
            predecessor: OnceCell::new(),
            has_added_member: Cell::new(false),
            environment,
            configuration,
            options,
            record,
        };
        if selection.is_whole() || selection.count("preflight") > 0 {
            preflight::refuse_other_node(&join)?;
        }
        if join.is_rerun {
            relocation::refuse_unsettled(&join.environment)?;
            rerun::merge(&mut join, step)?;
            if join.environment.files.exists(paths::UPGRADE_UNDO) {
                let alone = Local::examine(&join.environment)?.setup_alone(&join.environment, &join.options).await?;
                settings::rerun::resume(&alone, step).await?;
            }
        }
        Ok(join)
    }

    fn environment(&self) -> &Environment {
        &self.environment
    }

    fn result(&self) -> Value {
        let found = self.cluster.get();
        json!({
            "nodeName": self.name,
            "nodeAgent": self.agent(),
            "controlPlane": self.configuration.control_plane.is_some(),
            "podNetwork": found.map(|found| found.setup.choices.pod_network),
            "kubernetesVersion": found.and_then(|found| found.setup.settled_release()).map(|release| &release.version),
            "server": found.and_then(|found| found.kubeconfig.cluster().ok()).map(|cluster| &cluster.server),
        })
    }

    async fn retreat(&self, step: &Step) {
        if self.has_added_member.get() {
            etcd::withdraw(self, step).await;
        }
    }
}

impl Join {
    fn agent(&self) -> NodeAgent {
        self.options.node_agent.or(self.record.as_ref().map(|record| record.node_agent)).unwrap_or_default()
    }

    fn role(&self) -> Role {
        match (&self.configuration.control_plane, &self.record) {
            (_, Some(record)) if record.role != Role::Worker => record.role,
            (Some(_), _) => Role::ControlPlane,
            (None, _) => Role::Worker,
        }
    }

    async fn cluster(&self, step: &Step) -> Result<&Found> {
        self.cluster.get_or_try_init(|| self.find(step)).await
    }

    /// The node's set-up, if it joins as a control plane.
    async fn control_plane(&self, step: &Step) -> Result<Option<&Setup>> {
        if self.configuration.control_plane.is_none() {
            if step.is_alone() {
                step.notice("there is nothing to do without --control-plane");
            }
            return Ok(None);
        }
        Ok(Some(&self.cluster(step).await?.setup))
    }

    /// The API as an administrator, which a control plane is once it has its kubeconfigs.
    async fn admin_api(&self) -> Result<Api> {
        self.environment
            .api_at(Path::new(paths::ADMIN_KUBECONFIG), self.configuration.timeouts.kubernetes_api_call)
            .await
    }

    async fn find(&self, step: &Step) -> Result<Found> {
        let discovery::Access { best: kubeconfig, joiner } = discovery::run(self, step).await?;
        let api = self.environment.api(&kubeconfig, self.configuration.timeouts.kubernetes_api_call).await?;
        discovery::wait_for_rights(self, &api, step).await?;
        let (stored, pod_network) = try_join(Stored::read(&api, step), node::pod_network(&api, step)).await?;
        let endpoint = self.configuration.control_plane.as_ref().map(|own| own.local_api_endpoint.clone());
        let settings = stored.settings();
        let plan = Plan {
            cluster: stored.cluster,
            name: self.name.clone(),
            registration: self.configuration.node_registration.clone(),
            endpoint: endpoint.unwrap_or_default(),
            surroundings: surroundings::survey(&self.environment).await?,
        };
        let token = self.record.as_ref().and_then(|record| record.token.clone());
        let renews_by_hand = self.options.renews_by_hand(self.record.as_ref());
        let choices = Choices { role: self.role(), agent: self.agent(), pod_network, token, renews_by_hand };
        let mut setup = Setup::new(self.environment.clone(), plan, &self.options, choices);
        node_address::settle(&mut setup, Some(&kubeconfig.cluster()?.server)).await?;
        let setup = setup.with(self.configuration.timeouts, self.patches.clone()).with_bundle(self.bundle.clone());
        let setup = if self.is_rerun { self.given.with_later_inputs(setup)? } else { setup };
        Ok(Found { kubeconfig, joiner, api, setup, kubelet: stored.kubelet, settings })
    }
}
