//! Starts the node's agent with a token, and waits until it has traded that for a certificate and a Node.

use std::convert::Infallible;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use futures::future::try_join;
use k8s_openapi::api::certificates::v1::CertificateSigningRequest;
use kube::api::ListParams;
use nodectl_cluster::paths::{BOOTSTRAP_KUBECONFIG, KUBELET_KUBECONFIG};
use nodectl_cluster::pki::{self, Certificate};
use nodectl_cluster::record::Role;
use nodectl_host::durable::{PRIVATE, PUBLIC};
use nodectl_host::pki::trusted_by;
use tokio::time::sleep;

use super::{Found, Join, discovery, node_name};
use crate::clients::api::Api;
use crate::runner::Step;
use crate::settings::note_reached;
use crate::setup::watch::Watch;
use crate::setup::{agent, node};
use crate::waiting::{Poll, until};

/// A cluster that signs for itself does so well within this.
const USUAL_SIGNING_TIME: Duration = Duration::from_secs(3);

pub async fn start(join: &Join, step: &Step) -> Result<()> {
    let found @ Found { kubeconfig, setup, kubelet, .. } = join.cluster(step).await?;
    node_name::refuse_taken(join, found, step).await?;
    let files = &join.environment.files;
    let authorities = Certificate::all_to_pem(&trusted_by(kubeconfig.cluster()?)?);
    // The agent checks its callers against the file that the cluster's configuration names.
    let for_callers = kubelet["authentication"]["x509"]["clientCAFile"].as_str();
    let is_in_pki = |path: &&str| **path == setup.plan.cluster.pki_file("ca.crt");
    for path in [&*join.configuration.ca_cert_path].into_iter().chain(for_callers.filter(is_in_pki)) {
        if !files.exists(path) {
            files.write(path, &authorities, PUBLIC)?;
        }
    }
    let mut has_new_credentials = false;
    if discovery::own_kubeconfig_for(join, kubeconfig.cluster()?)?.is_some() {
        step.note(format!("using {KUBELET_KUBECONFIG} as it is"));
    } else {
        let mut bootstrap = kubeconfig.clone();
        if let Some(cluster) = bootstrap.cluster_mut().filter(|_| setup.choices.role != Role::Worker) {
            cluster.server = setup.plan.node_api()?.url();
        }
        has_new_credentials = files.write(BOOTSTRAP_KUBECONFIG, bootstrap.to_yaml()?, PRIVATE)?;
        step.note(format!("writing {BOOTSTRAP_KUBECONFIG}"));
    }
    agent::start(setup, kubelet, has_new_credentials, step).await
}

pub async fn wait(join: &Join, step: &Step) -> Result<()> {
    let found @ Found { setup, api, .. } = join.cluster(step).await?;
    let limit = setup.timeouts.tls_bootstrap;
    let wait = async {
        agent::wait_until_healthy(setup, step).await?;
        step.waiting("waiting for the node's certificate");
        let look =
            async || Ok(discovery::own_kubeconfig(join)?.map_or(Poll::NotYet(String::new()), |_| Poll::Done(())));
        let has_certificate = tokio::select! {
            outcome = until(limit, look) => outcome?.is_ok(),
            never = name_pending_request(join, api, step) => match never {},
        };
        if !has_certificate {
            return Err(agent::blame(setup.choices.agent, format!("{} has no certificate after {limit}", join.name))
                .await
                .into());
        }
        step.note(format!("{} has its certificate", join.name));
        let as_node = own_api(join).await?;
        node_name::claim(join, found, &as_node, step).await?;
        node::annotate_socket(setup, &as_node, step).await
    };
    // A control plane asks its own API server.
    let guarded = async { Watch::of(setup)?.guard(step, wait).await };
    join.environment.act(step, "wait for the node's certificate", guarded).await?;
    join.environment.files.remove(BOOTSTRAP_KUBECONFIG).map(drop)
}

pub async fn wait_until_ready(join: &Join, step: &Step) -> Result<()> {
    let Found { setup, settings, .. } = join.cluster(step).await?;
    let wait = async {
        let api = own_api(join).await?;
        let record = async {
            if join.writes_every_file {
                join.given.record(&join.environment)?;
                note_reached(setup, &api, settings.clone(), step).await?;
            }
            Ok(())
        };
        try_join(node::wait_until_ready(setup, &api, step), record).await?;
        let role = if setup.choices.role == Role::Worker { "worker" } else { "control plane" };
        step.output(format!("\n{} has joined the cluster as a {role}.", join.name));
        Ok(())
    };
    join.environment.act(step, "wait until the node is Ready", wait).await
}

/// The API as the node itself.
async fn own_api(join: &Join) -> Result<Api> {
    join.environment.api_at(Path::new(KUBELET_KUBECONFIG), join.configuration.timeouts.kubernetes_api_call).await
}

/// Under an external CA nobody in the cluster signs, so the operator must learn what to take to the CA.
async fn name_pending_request(join: &Join, api: &Api, step: &Step) -> Infallible {
    let is_ours = |request: &CertificateSigningRequest| {
        pki::requested(&request.spec.request.0).is_ok_and(|asked| asked.subject.common_name == join.name.user())
            && request.status.as_ref().is_none_or(|status| status.certificate.is_none())
    };
    let for_nodes = ListParams::default().fields("spec.signerName=kubernetes.io/kube-apiserver-client-kubelet");
    let mut named = None;
    loop {
        sleep(USUAL_SIGNING_TIME).await;
        let requests = api.list::<CertificateSigningRequest>(step, None, &for_nodes).await.unwrap_or_default();
        let newest =
            requests.into_iter().filter(is_ours).max_by_key(|request| request.metadata.creation_timestamp.clone());
        if let Some(name) = newest.and_then(|request| request.metadata.name).filter(|name| named.as_ref() != Some(name))
        {
            step.notice(format!(
                "the CertificateSigningRequest {name} is not signed yet; \
                 under an external CA, sign its spec.request and put the certificate in its status.certificate"
            ));
            named = Some(name);
        }
    }
}
