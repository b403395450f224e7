//! Whether this machine can join, and under this name.

use anyhow::Result;
use jiff::Timestamp;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::paths;
use nodectl_cluster::pki::{Certificate, Profile, shared_files};
use nodectl_cluster::record::Role;
use nodectl_host::pki::{Credential, read_kubeconfig, trusted_by};
use tokio::time::timeout;

use super::{Found, Join, discovery, node_name};
use crate::bundle::Bundle;
use crate::preflight::{BRIEFLY, Checks, machine, named_after, node, runtime};
use crate::runner::Step;
use crate::setup::agent::{DEFAULT_PORT, Instructions};
use crate::setup::{Setup, certificates, control_plane, virtual_address};
use crate::suspicions;

/// Seven certificates and three kubeconfigs.
const CONTROL_PLANE_KEYS: usize = 10;

pub async fn run(join: &Join, step: &Step) -> Result<()> {
    let registration = &join.configuration.node_registration;
    let mut checks = Checks::new(step, &registration.ignore_preflight_errors);
    machine::privileges(&mut checks);
    checks.conclude()?;

    // The host's own faults come first, so that none waits for a cluster that is not up yet.
    let socket = registration.cri_socket.clone().unwrap_or_default();
    machine::any_node(&mut checks, join.agent()).await?;
    machine::agent_ports(&mut checks, [DEFAULT_PORT], join.record.is_some()).await;
    // Before containerd is started, and in a dry run too.
    if let Some(bundle) = &join.bundle {
        bundle.verify(step).await?;
        if !checks.has_failed() {
            refuse_other_version(bundle, &join.cluster(step).await?.setup, step).await?;
        }
        bundle.equip(&mut checks, &join.environment, &socket).await?;
    }
    let runtime_info = runtime::check(&mut checks, &join.environment, &socket).await?;
    let found = match checks.has_failed() {
        true => timeout(BRIEFLY, join.cluster(step)).await.ok().and_then(Result::ok),
        false => Some(join.cluster(step).await?),
    };
    let Some(found @ Found { setup, .. }) = found else { return Ok(checks.conclude()?) };

    let (plan, release) = (&setup.plan, setup.release(step).await?);
    let is_control_plane = join.configuration.control_plane.is_some();
    step.note(format!("joining as {} with Kubernetes {}", plan.name, release.version));
    let instructions = Instructions::new(setup, &found.kubelet, step).await?;
    node::check(&mut checks, setup, &instructions, runtime_info.as_ref(), join.record.is_some()).await?;
    checks.suspect(suspicions::of_server(&found.kubeconfig.cluster()?.server).await);
    other_clusters_files(join, found, &mut checks)?;
    if is_control_plane {
        certificates::prepare_keys(setup, CONTROL_PLANE_KEYS);
        machine::control_plane(&mut checks, setup, join.record.is_some()).await?;
        if let Some(address) = virtual_address::stored(&found.api, step).await? {
            virtual_address::check(&mut checks, setup, address, false).await?;
        }
    }
    if !checks.has_failed() {
        node_name::refuse_taken(join, found, step).await?;
        if is_control_plane {
            can_be_control_plane(join, setup, step).await?;
        }
    }
    if is_control_plane && join.record.is_some() && join.environment.files.exists(paths::KUBELET_KUBECONFIG) {
        control_plane::refuse_what_is_an_upgrade(setup, step).await?;
    }
    if let Some(runtime_info) = runtime_info {
        let images = plan.images(release);
        let sandbox = runtime_info.sandbox_image(images);
        let needed = match (is_control_plane, &join.bundle) {
            (true, _) => images.all(sandbox),
            // The agent could not pull the add-ons later.
            (false, Some(_)) => images.addons().chain([sandbox]).collect(),
            (false, None) => vec![sandbox],
        };
        setup.provide_images(&mut checks, &runtime_info, &needed).await?;
    }
    checks.conclude()?;
    setup.claim(step).await
}

/// The cluster's configuration stands, so a joining node's bundle settles nothing.
async fn refuse_other_version(bundle: &Bundle, setup: &Setup, step: &Step) -> Result<(), Fault> {
    let (bundled, running) = (&bundle.contents().kubernetes_version, &setup.release(step).await?.version);
    if bundled == running {
        return Ok(());
    }
    Err(Fault::new(format!("the bundle is for Kubernetes {bundled}, and the cluster runs {running}"))
        .help(format!("use the cluster's own bundle, or make one with `--kubernetes-version {running}`")))
}

/// A second run converges on the node that is here, and must not turn it into another.
pub fn refuse_other_node(join: &Join) -> Result<(), Fault> {
    let Some(record) = &join.record else { return Ok(()) };
    let has_started = join.environment.files.exists(paths::KUBELET_KUBECONFIG);
    let message = match record.role {
        Role::FirstControlPlane => "`nodectl init` has made this host a control plane".into(),
        Role::ControlPlane if has_started && join.configuration.control_plane.is_none() => {
            "this host has joined as a control plane".into()
        }
        _ if has_started && record.name != join.name => format!("this host has joined as {}", record.name),
        _ => return Ok(()),
    };
    Err(Fault::new(message).help("run `nodectl reset` first"))
}

/// Files of this cluster are welcome, whether an earlier run or the operator put them there.
fn other_clusters_files(join: &Join, found: &Found, checks: &mut Checks) -> Result<()> {
    let (files, cluster) = (&join.environment.files, found.kubeconfig.cluster()?);
    let mut foreign = |path: &str| {
        let fault =
            Fault::new(format!("{path} is of another cluster")).help("`nodectl reset` clears what it left here");
        checks.refuse(&named_after("FileAvailable", path), fault);
    };
    let mut own = read_kubeconfig(files, paths::KUBELET_KUBECONFIG).ok().flatten();
    if own.take_if(|own| !discovery::same_authority(own, cluster)).is_some() {
        foreign(paths::KUBELET_KUBECONFIG);
    }
    let trusted = trusted_by(cluster)?;
    let pins: Vec<_> = trusted.iter().map(Certificate::pin).collect();
    let is_trusted = |here: Vec<Certificate>| here.iter().any(|authority| pins.contains(&authority.pin()));
    let path = &join.configuration.ca_cert_path;
    if files.read(path)?.is_some_and(|pem| !Certificate::all_from_pem(pem).is_ok_and(is_trusted)) {
        foreign(path);
    }
    // The agent would use any certificate that has not expired, and never ask for a better one.
    let credential = own.and_then(|own| Credential::of(&own).ok());
    if let Some(credential) = credential.filter(|credential| credential.certificate().lapse(Timestamp::now()).is_none())
    {
        for defect in credential.defects(&Profile::node_client(&join.name), &trusted) {
            let fault = Fault::new(format!("{} {defect}", paths::KUBELET_KUBECONFIG));
            let help = "supply one for this node's name, or move it away so that the node asks the cluster for one";
            checks.refuse(&named_after("FileAvailable", paths::KUBELET_KUBECONFIG), fault.help(help));
        }
    }
    Ok(())
}

async fn can_be_control_plane(join: &Join, setup: &Setup, step: &Step) -> Result<()> {
    if setup.plan.cluster.control_plane_endpoint.is_none() {
        let help = "set controlPlaneEndpoint in the cluster's file, and run `nodectl config apply --config FILE` on its control plane";
        return Err(Fault::new("the cluster has no endpoint that could stand for several control planes")
            .help(help)
            .into());
    }
    let will_download = join.configuration.control_plane.as_ref().is_some_and(|own| own.certificate_key.is_some());
    let is_missing = |path: &String| !will_download && !join.environment.files.exists(path);
    let shared = shared_files(&setup.plan.cluster).into_iter().filter(|file| !file.is_optional);
    let missing: Vec<_> = shared.map(|file| file.path).filter(is_missing).collect();
    if !missing.is_empty() {
        let help = "copy them from a control plane; or run `nodectl init phase upload-certs --upload-certs` there, \
                    and pass --certificate-key here";
        return Err(Fault::new("files that all control planes share are missing").evidence(missing).help(help).into());
    }
    control_plane::rehearse_manifests(setup, step).await
}
