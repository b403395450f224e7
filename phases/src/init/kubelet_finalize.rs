//! Moves the first node's certificate out of `kubelet.conf`, to where a renewed one can take its place.

use anyhow::{Context, Result};
use nodectl_cluster::kubeconfig::{Kubeconfig, User};
use nodectl_cluster::paths::{KUBELET_CLIENT_CURRENT, KUBELET_KUBECONFIG};
use nodectl_cluster::pki::{Ca, Certificate};
use nodectl_cluster::record::NodeAgent;
use nodectl_host::durable::PRIVATE;
use nodectl_host::pki::Credential;
use nodectl_host::{node_identity, services};

use super::Init;
use crate::runner::Step;

pub async fn run(init: &Init, step: &Step) -> Result<()> {
    let (setup, files) = (&init.setup, &init.setup.environment.files);
    if setup.pki().is_external(Ca::Cluster) || init.kubelet["rotateCertificates"] == false {
        step.note("keeping kubelet.conf, as its certificate is not renewed by the cluster");
        return Ok(());
    }
    let mut kubeconfig = Kubeconfig::parse(&files.require(KUBELET_KUBECONFIG)?).context(KUBELET_KUBECONFIG)?;
    let Ok(embedded) = Credential::of(&kubeconfig) else {
        step.note("keeping kubelet.conf");
        return Ok(());
    };
    node_identity::put_current(files, &Certificate::all_to_pem(&embedded.chain), &embedded.key)?;
    kubeconfig.user_mut().into_iter().for_each(|user| *user = User::with_certificate_file(KUBELET_CLIENT_CURRENT));
    files.write(KUBELET_KUBECONFIG, kubeconfig.to_yaml()?, PRIVATE)?;
    step.note(format!("pointing kubelet.conf at {KUBELET_CLIENT_CURRENT}"));
    if setup.choices.agent == NodeAgent::Kubelet {
        setup.environment.act(step, "restart the kubelet", services::restart_kubelet()).await?;
    }
    Ok(())
}
