//! `init`: makes this machine the first control plane of a new cluster.

mod addon;
mod administrator;
mod bootstrap_token;
mod head_start;
mod kubelet_finalize;
mod preflight;
mod rerun;
mod show_join_command;
mod table;
mod upload_certs;
mod upload_config;
mod wait_until_usable;

use std::cell::{Cell, OnceCell as Once};
use std::future::pending;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Result;
use nodectl_cluster::config::{Configuration, Kind};
use nodectl_cluster::discovery::JoinCommand;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::pki::{Ca, CertificateKey, Identity};
use nodectl_cluster::record::{NodeAgent, NodeRecord, Role};
use nodectl_cluster::settings::Document;
use nodectl_cluster::token::{BootstrapToken, TokenGrant};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

pub use self::upload_certs::share as upload_certificates;
use crate::bundle::Bundle;
use crate::clients::api::Api;
use crate::environment::Environment;
use crate::request::{Options, Request};
use crate::runner::{Phase, Selection, Step, Workflow};
use crate::settings::fixed;
use crate::settings::proposal::Proposal;
use crate::settings::rerun::Given;
use crate::setup::advice::Carried;
use crate::setup::first_control_plane::settle;
use crate::setup::{Setup, agent, certificates, control_plane, node, node_address, read_patches, virtual_address};
use crate::{relocation, settings};

pub struct Init {
    setup: Setup,
    options: Options,
    /// What an earlier run settled on.
    record: Option<NodeRecord>,
    given: Given,
    /// The whole command, on a node where it has run before. It then overwrites no object that the operator may edit.
    is_rerun: bool,
    /// Whether none of the phases that write the node's files is skipped.
    writes_every_file: bool,
    /// What a rerun changes, where it can do that while the control plane runs.
    proposal: Option<Proposal>,
    /// Whether this run has found the cluster without its configuration, and stored it.
    has_uploaded: Cell<bool>,
    /// The cluster's `KubeletConfiguration`.
    kubelet: Value,
    kube_proxy: Value,
    /// The first is that of the join command.
    tokens: Vec<(BootstrapToken, TokenGrant)>,
    /// Stands in for a token that an earlier run made up, and that has since expired or been deleted.
    successor: Once<BootstrapToken>,
    certificate_key: CertificateKey,
    /// Whether this run makes both a new API server and `super-admin.conf`, whose rights need no RBAC.
    is_founding: bool,
    /// Whether it also makes every file, on a machine that has none of them.
    has_head_start: bool,
    administrator: OnceCell<Api>,
    join_command: Once<JoinCommand>,
    /// Whether the API server was seen to keep `cluster-info` from anonymous users.
    hides_its_ca: Cell<bool>,
    /// What a joining worker needs of this run's flags, and what a control plane does.
    for_workers: Carried,
    for_control_planes: Carried,
}

impl Workflow for Init {
    const PHASES: &[Phase<Self>] = table::PHASES;
    const KINDS: &[Kind] = &[Kind::Init, Kind::Cluster, Kind::Kubelet, Kind::KubeProxy];

    async fn prepare(request: Request, selection: &Selection<Self>, step: &Step) -> Result<Self> {
        let Request { mut configuration, options } = request;
        let environment = Rc::new(Environment::new(&options));
        if selection.count("preflight") + selection.count("wait-control-plane") > 0 {
            environment.permit("check or start this host's services")?;
        }
        if options.bundle.is_some() && selection.skips("preflight") {
            step.warn(Bundle::not_loaded());
        }
        // The cluster remembers an add-on that was left out, so that no upgrade brings it in.
        configuration.cluster.dns.disabled |= selection.skips("addon/coredns");
        configuration.cluster.proxy.disabled |= selection.skips("addon/kube-proxy");
        // A --rootfs that is not there yet has nothing to read, and is made only for a run that goes ahead.
        if environment.files.exists("/") {
            environment.lock().await?;
        }
        let record = environment.record()?;
        let made_up = made_up_token(&mut configuration, record.as_ref())?;
        let has_pod_subnet = configuration.cluster.networking.pod_subnet.is_some();
        let version = configuration.cluster.kubernetes_version.clone();
        let mut setup = settle(environment, &mut configuration, &options, record.as_ref()).await?;
        let chosen = setup.plan.cluster.networking.pod_subnet.filter(|_| !has_pod_subnet && selection.is_whole());
        if let Some(chosen) = chosen.filter(|chosen| !chosen.are_usual_for_pods()) {
            step.notice(format!("pods get their addresses from {chosen}, as the usual range is in use"));
        }
        setup.choices.token = made_up;
        let patches = read_patches(&setup.environment.files, &configuration.init.patches, step)?;
        let mut setup = setup.with(configuration.init.timeouts, patches);
        let earlier = record.as_ref().map(|_| setup.environment.applied()).transpose()?.unwrap_or_default();
        let given = rerun::given(&configuration, version, &setup, &options, earlier);
        let checked = record.as_ref().filter(|_| selection.is_whole() || selection.count("preflight") > 0);
        checked.map(rerun::refuse_joined_node).transpose()?;
        rerun::refuse_other_virtual_address(&setup, &given, &options)?;
        let is_set_up = record.is_some() && setup.environment.is_this_machine();
        let (is_rerun, mut merged) = (is_set_up && selection.is_whole(), None);
        if is_rerun {
            relocation::refuse_unsettled(&setup.environment)?;
            if given.earlier.reached.is_some() {
                relocation::lost_address(&setup.environment).await?.map_or(Ok(()), Err)?;
            }
            settings::rerun::resume(&setup, step).await?;
        }
        // A phase alone is often given just the flags that it needs, so only a file says what the cluster is to be.
        let is_first = record.as_ref().is_some_and(|record| record.role == Role::FirstControlPlane);
        if is_rerun
            || is_set_up
                && is_first
                && given.earlier.given.is_some()
                && configuration.kinds().any(|it| it == Kind::Cluster)
        {
            (setup, merged) = rerun::merge(setup, &given, step).await?;
        }
        node_address::settle(&mut setup, None).await?;
        if let Some(record) = checked {
            rerun::refuse_other_cluster(&setup, record, step).await?;
        }
        if selection.count("etcd") + selection.count("control-plane") > 0 {
            control_plane::rehearse_manifests(&setup, step).await?;
        }
        if selection.count("control-plane/apiserver") > 0 {
            control_plane::refuse_unreadable(&setup, step).await?;
        }
        let writes_every_file = selection.has_all(&["certs", "kubeconfig", "etcd", "control-plane", "kubelet-start"]);
        let (written, mut proposal) = (rerun::written_by(selection), None);
        let (wanted, live) = merged.map_or_else(|| (given.settings.clone(), None), |it| (it.wanted, it.live));
        if let Some((api, stored)) = live.filter(|_| is_rerun) {
            let made = Proposal::new(&setup, api, stored, wanted.clone(), step).await?;
            fixed::refuse_changes(&setup, &made.baseline.plan.cluster, step).await?;
            settings::rerun::refuse_undoing(&made, &given, &written, step).await?;
            let may_converge = writes_every_file && selection.has_all(&["upload-config"]);
            proposal = (may_converge && settings::rerun::can_converge(&setup).await?).then_some(made);
        } else if is_rerun && rerun::has_worked(&setup, &given)? {
            if let Some(reached) = &given.earlier.reached {
                fixed::refuse_changes(&setup, &reached.cluster()?, step).await?;
            }
            settings::rerun::refuse_undoing_alone(&setup, &wanted, &given, &written, step).await?;
        }
        setup.environment.lock().await?;
        setup.environment.remove_pki_drafts(&setup.plan.cluster.certificates_dir)?;

        if configuration.init.certificate_key.is_some() && !options.upload_certs && selection.count("upload-certs") > 0
        {
            step.warn(Fault::new("the certificate key has no effect without --upload-certs"));
        }
        let with_token =
            |grant: TokenGrant| Ok((grant.token.clone().map_or_else(BootstrapToken::generate, Ok)?, grant));
        let is_founding = record.is_none()
            && ["kubeconfig/super-admin", "wait-control-plane"].iter().all(|phase| selection.count(phase) > 0)
            && !setup.pki().is_external(Ca::Cluster)
            // The kubelet would be restarted while it starts the control plane.
            && setup.choices.agent == NodeAgent::Embedded
            && options.kubeconfig.is_none()
            && !options.dry_run;
        let has_head_start = is_founding && writes_every_file && head_start::is_bare(&setup);
        let all_keys = selection.count("certs") + selection.count("kubeconfig");
        certificates::prepare_keys(&setup, if has_head_start { head_start::FIRST_KEYS } else { all_keys });
        let for_workers = Carried::default().bundle(options.bundle.as_deref());
        Ok(Self {
            is_founding,
            has_head_start,
            for_control_planes: for_workers.clone().patches(&configuration.init.patches),
            for_workers,
            hides_its_ca: Cell::new(false),
            kubelet: wanted.get(Document::Kubelet).clone(),
            kube_proxy: wanted.get(Document::KubeProxy).clone(),
            has_uploaded: Cell::new(false),
            given,
            is_rerun,
            writes_every_file,
            proposal,
            tokens: configuration.init.bootstrap_tokens.into_iter().map(with_token).collect::<Result<_, Fault>>()?,
            certificate_key: configuration.init.certificate_key.map_or_else(CertificateKey::generate, Ok)?,
            successor: Once::new(),
            administrator: OnceCell::new(),
            join_command: Once::new(),
            setup,
            options,
            record,
        })
    }

    fn environment(&self) -> &Environment {
        &self.setup.environment
    }

    fn result(&self) -> Value {
        let (setup, command) = (&self.setup, self.join_command.get());
        json!({
            "nodeName": setup.plan.name,
            "nodeAgent": setup.choices.agent,
            "podNetwork": setup.choices.pod_network,
            "kubernetesVersion": setup.settled_release().map(|release| &release.version),
            "server": setup.plan.cluster_api().ok().map(|endpoint| endpoint.url()),
            "virtualAddress": self.options.virtual_address.flatten(),
            "kubeconfig": self.kubeconfig_path(),
            "token": command.map(|command| &command.token),
            "caCertHashes": command.map(|command| &command.pins),
            "certificateKey": self.shown_certificate_key().flatten(),
            "joinCommand": command.map(|command| self.worker_command(command)),
            "controlPlaneJoinCommand": command.and_then(|command| self.control_plane_command(command)),
        })
    }
}

impl Init {
    async fn api(&self, step: &Step) -> Result<&Api> {
        self.administrator.get_or_try_init(|| administrator::connect(self, step)).await
    }

    fn kubeconfig_path(&self) -> PathBuf {
        self.options.kubeconfig.clone().unwrap_or_else(|| self.setup.pki().kubeconfig_path(Identity::Admin))
    }

    /// Whether there is a key to speak of, and if so whether it may be shown.
    fn shown_certificate_key(&self) -> Option<Option<&CertificateKey>> {
        self.options
            .upload_certs
            .then(|| Some(&self.certificate_key).filter(|_| !self.options.skip_certificate_key_print))
    }

    fn worker_command(&self, command: &JoinCommand) -> String {
        command.worker() + &self.for_workers.flags
    }

    /// More control planes can join only where an endpoint stands for them all.
    fn control_plane_command(&self, command: &JoinCommand) -> Option<String> {
        self.setup
            .plan
            .cluster
            .control_plane_endpoint
            .as_ref()
            .map(|_| command.control_plane(self.shown_certificate_key()) + &self.for_control_planes.flags)
    }
}

async fn start_agent(init: &Init, step: &Step) -> Result<()> {
    let is_new = !rerun::has_worked(&init.setup, &init.given)?;
    if is_new {
        virtual_address::found(&init.setup, init.options.virtual_address.flatten())?;
    }
    // The agent of a run that was cut short may have started under another address.
    agent::start(&init.setup, &init.kubelet, is_new, step).await
}

/// A new API server answers two seconds before it is healthy, and idles for one of them. That is the time to fill it.
async fn wait_for_control_plane(init: &Init, step: &Step) -> Result<()> {
    let make_way = async {
        if init.is_founding {
            control_plane::until_api_answers(&init.setup, step).await?;
            step.make_way();
        }
        if init.has_head_start {
            // The controller-manager makes whatever this does not.
            head_start::make_first_objects(init, &Step::new(drop)).await.ok();
        }
        pending().await
    };
    tokio::select! {
        biased;
        outcome = control_plane::wait(&init.setup, step) => outcome,
        failure = make_way => failure,
    }
}

async fn mark_control_plane(init: &Init, step: &Step) -> Result<()> {
    node::mark_control_plane(&init.setup, init.api(step).await?, step).await
}

/// Gives the join command a token if the operator gave none: the one from an earlier run, or else a new one.
fn made_up_token(configuration: &mut Configuration, record: Option<&NodeRecord>) -> Result<Option<BootstrapToken>> {
    let remembered = record.and_then(|record| record.token.clone());
    let given = &mut configuration.init.first_grant().token;
    if given.is_some() {
        return Ok(remembered);
    }
    Ok(Some(given.insert(remembered.map_or_else(BootstrapToken::generate, Ok)?).clone()))
}
