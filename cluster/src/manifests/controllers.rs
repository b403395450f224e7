//! The static pods of kube-controller-manager and kube-scheduler.

use std::net::IpAddr;

use serde_json::json;

use super::pod::{Health, StaticPod, certificate_mounts, environment, merge_mounts, mount, writable_directory};
use super::{Component, ManifestInputs};
use crate::config::{Arguments, HostPathMount, PathType};
use crate::paths;
use crate::pki::Identity;

const FLEX_VOLUMES: &str = "/usr/libexec/kubernetes/kubelet-plugins/volume/exec";
/// At the default 20 a second, starting its controllers takes five seconds, during which no pod can be made.
pub(super) const REQUEST_RATE: [(&str, &str); 2] = [("kube-api-burst", "400"), ("kube-api-qps", "200")];

pub fn controller_manager(manifest_inputs: &ManifestInputs) -> StaticPod {
    let plan = manifest_inputs.plan;
    let (cluster, own) = (&plan.cluster, &plan.cluster.controller_manager);
    let pki = |name| cluster.pki_file(name);
    let signing = |name| if manifest_inputs.signs_certificates { pki(name) } else { String::new() };
    let (common, kubeconfig) = client_of_the_api(Identity::ControllerManager);
    let mut arguments = common.with(&Arguments::from([
        ("client-ca-file", pki("ca.crt")),
        ("cluster-name", cluster.cluster_name.clone()),
        ("cluster-signing-cert-file", signing("ca.crt")),
        ("cluster-signing-key-file", signing("ca.key")),
        ("controllers", "*,bootstrapsigner,tokencleaner".into()),
        ("requestheader-client-ca-file", pki("front-proxy-ca.crt")),
        ("root-ca-file", pki("ca.crt")),
        ("service-account-private-key-file", pki("sa.key")),
        ("use-service-account-credentials", "true".into()),
    ]));
    if let Some(pods) = cluster.networking.pod_subnet {
        arguments.push("allocate-node-cidrs", "true");
        arguments.push("cluster-cidr", pods);
        arguments.push("service-cluster-ip-range", cluster.networking.service_subnet);
    }
    REQUEST_RATE.into_iter().for_each(|(name, value)| arguments.push(name, value));
    let arguments = arguments.with(&own.extra_args);
    let mut mounts = certificate_mounts(plan);
    mounts.push(kubeconfig);
    if manifest_inputs.release.minor.has_flex_volumes {
        let directory = arguments.get("flex-volume-plugin-dir").unwrap_or(FLEX_VOLUMES);
        mounts.push(writable_directory("flexvolume-dir", directory));
    }
    StaticPod {
        component: Component::ControllerManager,
        image: plan.images(manifest_inputs.release).kubernetes(Component::ControllerManager.name()),
        environment: environment(plan, &own.extra_envs),
        mounts: merge_mounts(mounts, &own.extra_volumes),
        requests: json!({"cpu": "200m"}),
        annotation: None,
        health: health(&arguments, 10257, "/healthz", None),
        arguments,
    }
}

pub fn scheduler(manifest_inputs: &ManifestInputs) -> StaticPod {
    let (plan, own) = (manifest_inputs.plan, &manifest_inputs.plan.cluster.scheduler);
    let (common, kubeconfig) = client_of_the_api(Identity::Scheduler);
    let arguments = common.with(&own.extra_args);
    StaticPod {
        component: Component::Scheduler,
        image: plan.images(manifest_inputs.release).kubernetes(Component::Scheduler.name()),
        environment: environment(plan, &own.extra_envs),
        mounts: merge_mounts(vec![kubeconfig], &own.extra_volumes),
        requests: json!({"cpu": "100m"}),
        annotation: None,
        health: health(&arguments, 10259, "/livez", Some("/readyz")),
        arguments,
    }
}

fn client_of_the_api(identity: Identity) -> (Arguments, HostPathMount) {
    let kubeconfig = format!("{}/{}", paths::KUBERNETES_DIR, identity.file_name());
    let arguments = Arguments::from([
        ("authentication-kubeconfig", kubeconfig.clone()),
        ("authorization-kubeconfig", kubeconfig.clone()),
        ("bind-address", "127.0.0.1".into()),
        ("kubeconfig", kubeconfig.clone()),
        ("leader-elect", "true".into()),
    ]);
    (arguments, mount("kubeconfig", &kubeconfig, PathType::FileOrCreate))
}

fn health(arguments: &Arguments, usual_port: u16, live: &'static str, ready: Option<&'static str>) -> Health {
    let host = arguments.get("bind-address").and_then(|address| address.parse::<IpAddr>().ok());
    let port = arguments.get("secure-port").and_then(|port| port.parse().ok()).unwrap_or(usual_port);
    Health { tls: true, host: host.filter(|host| !host.is_unspecified()), port, started: live, live, ready }
}
