//! What the types of a configuration cannot rule out: how its fields fit together.

mod inventory;

use std::collections::BTreeSet;

use ipnet::IpNet;
use serde_json::Value;

use super::reader::{MAX_ERRORS, Problem};
use super::{
    ApiEndpoint, Arguments, ClusterConfiguration, Configuration, Discovery, Etcd, ExternalEtcd, FeatureGate,
    HostPathMount, Kind, NodeRegistration, UnmountFlag,
};
use crate::fault::Fault;
use crate::kubelet::{self, Severity};
use crate::names::{is_dns_name, is_label_key, is_label_value};
use crate::node_setup::TAINT_EFFECTS;
use crate::version::Wanted;
use crate::{addons, images, releases};

#[derive(Default)]
pub struct Review {
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
}

/// With an inventory, the documents of one node stand for many.
pub fn review(configuration: &Configuration, kind: Kind, has_inventory: bool) -> Review {
    let mut review = Review::default();
    if has_inventory {
        review.template(configuration, kind);
    }
    let Configuration { init, join, reset, .. } = configuration;
    match kind {
        Kind::Init => {
            review.node("nodeRegistration", &init.node_registration);
            review.endpoint("localAPIEndpoint", &init.local_api_endpoint);
            for (index, grant) in init.bootstrap_tokens.iter().enumerate() {
                for (field, fault) in grant.problems() {
                    review.refuse(format!("bootstrapTokens[{index}].{field}"), fault);
                }
            }
        }
        Kind::Cluster => review.cluster(&configuration.cluster),
        Kind::Join => {
            review.node("nodeRegistration", &join.node_registration);
            review.absolute("caCertPath", &join.ca_cert_path);
            review.discovery(&join.discovery);
            if let Some(control_plane) = &join.control_plane {
                review.endpoint("controlPlane.localAPIEndpoint", &control_plane.local_api_endpoint);
            }
        }
        Kind::Reset => {
            review.absolute("certificatesDir", &reset.certificates_dir);
            if reset.unmount_flags.contains(&UnmountFlag::Expire) {
                let fault = Fault::new("MNT_EXPIRE would leave volumes mounted, and reset always detaches them");
                review.refuse("unmountFlags", fault.help("take it out"));
            }
        }
        Kind::Inventory if has_inventory => review.inventory(configuration),
        Kind::Upgrade | Kind::Inventory => {}
        Kind::Kubelet => configuration.kubelet.iter().for_each(|document| review.kubelet(document)),
        Kind::KubeProxy => configuration.kube_proxy.iter().for_each(|document| review.kube_proxy(document)),
    }
    review
}

impl Review {
    fn refuse(&mut self, field: impl Into<String>, fault: Fault) {
        let field = field.into();
        self.errors.push((field.clone(), fault.about(field)));
    }

    fn warn(&mut self, field: impl Into<String>, fault: Fault) {
        let field = field.into();
        self.warnings.push((field.clone(), fault.about(field)));
    }

    fn absolute(&mut self, field: &str, path: &str) {
        if !path.starts_with('/') {
            self.refuse(field, Fault::new(format!("{path:?} is not an absolute path")));
        }
    }

    fn arguments(&mut self, field: &str, arguments: &Arguments) {
        arguments.problems().for_each(|(rest, fault)| self.refuse(format!("{field}{rest}"), fault));
    }

    fn node(&mut self, field: &str, node: &NodeRegistration) {
        self.arguments(&format!("{field}.kubeletExtraArgs"), &node.kubelet_extra_args);
        if let Err(fault) = node.chosen_name() {
            self.refuse(format!("{field}.kubeletExtraArgs"), fault.about("hostname-override"));
        }
        for (index, taint) in node.taints.iter().flatten().enumerate() {
            let field = format!("{field}.taints[{index}]");
            if !TAINT_EFFECTS.contains(&taint.effect.as_str()) {
                let fault = Fault::new(format!("{:?} is not an effect", taint.effect));
                self.refuse(format!("{field}.effect"), fault.suggest(&taint.effect, TAINT_EFFECTS));
            }
            if !is_label_key(&taint.key) || !taint.value.as_deref().is_none_or(is_label_value) {
                let help = "use up to 63 letters, digits and -_. with a letter or digit at each end; a key may follow \
                            a DNS name and a slash";
                self.refuse(field, Fault::new("a taint has a key and a value such as a label has").help(help));
            }
        }
    }

    fn endpoint(&mut self, field: &str, endpoint: &ApiEndpoint) {
        if let Some(address) = endpoint.advertise_address.filter(|at| at.is_loopback() || at.is_multicast()) {
            let fault = Fault::new(format!("other nodes cannot reach an API server at {address}"));
            self.refuse(format!("{field}.advertiseAddress"), fault.help("name an address of this host's network"));
        }
    }

    fn discovery(&mut self, discovery: &Discovery) {
        if discovery.bootstrap_token.is_some() && discovery.file.is_some() {
            self.refuse("discovery", Fault::new("a cluster is found by a token or by a file, not by both"));
        }
        if discovery.file.as_ref().is_some_and(|file| file.kube_config_path.starts_with("http://")) {
            self.refuse("discovery.file.kubeConfigPath", Fault::new("plain HTTP proves nothing about the cluster"));
        }
        let Some(by_token) = &discovery.bootstrap_token else { return };
        let mut lacks = |field: &str, what: &str, help: &str| {
            self.refuse(
                format!("discovery.bootstrapToken.{field}"),
                Fault::new(format!("{what} is missing")).help(help),
            );
        };
        if by_token.token.is_none() {
            lacks("token", "the token", "pass --token");
        }
        if by_token.api_server_endpoint.is_none() {
            lacks("apiServerEndpoint", "the API server", "write `nodectl join HOST:PORT`");
        }
        if by_token.ca_cert_hashes.is_empty() && !by_token.unsafe_skip_ca_verification {
            let help = "pass --discovery-token-ca-cert-hash, or on a network that you trust \
                        --discovery-token-unsafe-skip-ca-verification";
            lacks("caCertHashes", "the pin of the cluster's CA", help);
        }
    }

    fn cluster(&mut self, cluster: &ClusterConfiguration) {
        self.networking(cluster);
        self.absolute("certificatesDir", &cluster.certificates_dir);
        if let Wanted::Exact(version) = &cluster.kubernetes_version.wanted
            && let Err(fault) = releases::of(version)
        {
            self.refuse("kubernetesVersion", fault);
        }
        let ClusterConfiguration { api_server, controller_manager, scheduler, dns, .. } = cluster;
        self.component("apiServer", &api_server.extra_args, &api_server.extra_volumes);
        self.component("controllerManager", &controller_manager.extra_args, &controller_manager.extra_volumes);
        self.component("scheduler", &scheduler.extra_args, &scheduler.extra_volumes);
        self.image("", Some(&cluster.image_repository), None);
        self.image("dns.", dns.image_repository.as_deref(), dns.image_tag.as_deref());
        match &cluster.etcd {
            Etcd::Local(local) => {
                self.absolute("etcd.local.dataDir", &local.data_dir);
                self.arguments("etcd.local.extraArgs", &local.extra_args);
                self.image("etcd.local.", local.image_repository.as_deref(), local.image_tag.as_deref());
            }
            Etcd::External(external) => self.external_etcd(external),
        }
        if cluster.is_enabled(FeatureGate::RootlessControlPlane) {
            let fault = Fault::new("nodectl runs the control plane as root").help("remove the gate");
            self.refuse("featureGates.RootlessControlPlane", fault);
        }
        let (leaves, authorities) = (cluster.certificate_validity_period, cluster.ca_certificate_validity_period);
        for (field, period) in [("certificateValidityPeriod", leaves), ("caCertificateValidityPeriod", authorities)] {
            if period.is_zero() {
                self.refuse(field, Fault::new("a certificate that is valid for no time is of no use"));
            }
        }
        if leaves > authorities {
            self.warn("certificateValidityPeriod", Fault::new("certificates would outlast their CA"));
        }
    }

    fn component(&mut self, field: &str, arguments: &Arguments, volumes: &[HostPathMount]) {
        self.arguments(&format!("{field}.extraArgs"), arguments);
        let mut names = BTreeSet::new();
        for (index, volume) in volumes.iter().enumerate() {
            let field = format!("{field}.extraVolumes[{index}]");
            self.absolute(&format!("{field}.hostPath"), &volume.host_path);
            self.absolute(&format!("{field}.mountPath"), &volume.mount_path);
            let name = &volume.name;
            if !is_dns_name(name) || name.contains('.') || name.len() > 63 || !names.insert(name) {
                let help = "give each volume its own name of up to 63 lower-case letters, digits and dashes";
                self.refuse(
                    format!("{field}.name"),
                    Fault::new(format!("{name:?} cannot name this volume")).help(help),
                );
            }
        }
    }

    fn image(&mut self, parent: &str, repository: Option<&str>, tag: Option<&str>) {
        if let Some(repository) = repository.filter(|repository| !images::is_repository(repository)) {
            let fault = Fault::new(format!("{repository:?} is not an image repository"));
            self.refuse(format!("{parent}imageRepository"), fault.help("write it like registry.example:5000/k8s"));
        }
        if let Some(tag) = tag.filter(|tag| !images::is_tag(tag)) {
            self.refuse(format!("{parent}imageTag"), Fault::new(format!("{tag:?} is not an image tag")));
        }
    }

    fn external_etcd(&mut self, etcd: &ExternalEtcd) {
        if etcd.endpoints.is_empty() {
            self.refuse("etcd.external.endpoints", Fault::new("at least one is needed"));
        }
        for (field, endpoints) in [("endpoints", &etcd.endpoints), ("httpEndpoints", &etcd.http_endpoints)] {
            for (index, _) in endpoints.iter().enumerate().filter(|(_, url)| !url.contains("://")) {
                let fault = Fault::new("this is not a URL").help("write it like https://etcd.example:2379");
                self.refuse(format!("etcd.external.{field}[{index}]"), fault);
            }
        }
        for (field, file) in [("caFile", &etcd.ca_file), ("certFile", &etcd.cert_file), ("keyFile", &etcd.key_file)] {
            if !file.is_empty() {
                self.absolute(&format!("etcd.external.{field}"), file);
            }
        }
        if etcd.cert_file.is_empty() != etcd.key_file.is_empty()
            || !etcd.cert_file.is_empty() && etcd.ca_file.is_empty()
        {
            self.refuse("etcd.external", Fault::new("a client certificate needs all of caFile, certFile and keyFile"));
        }
    }

    fn networking(&mut self, cluster: &ClusterConfiguration) {
        let networking = &cluster.networking;
        if !is_dns_name(&networking.dns_domain) {
            let message = format!("{:?} is not a lower-case DNS name", networking.dns_domain);
            self.refuse("networking.dnsDomain", Fault::new(message));
        }
        // The cluster's DNS is at the tenth address.
        for services in networking.service_subnet.iter().filter(|range| range.max_prefix_len() - range.prefix_len() < 4)
        {
            self.refuse("networking.serviceSubnet", Fault::new(format!("{services} has fewer than 16 addresses")));
        }
        for pods in networking.pod_subnet.iter().flat_map(|subnets| subnets.iter()) {
            for services in networking.service_subnet.iter() {
                let fault = |how: &str| {
                    Fault::new(format!("{pods} {how} networking.serviceSubnet, {services}"))
                        .help("give pods and Services ranges that are apart")
                };
                if services.contains(&pods) {
                    self.refuse("networking.podSubnet", fault("lies within"));
                } else if pods.contains(&services) {
                    self.warn("networking.podSubnet", fault("contains"));
                }
            }
            if cluster.may_allocate_node_ranges() {
                self.node_ranges(pods, &cluster.controller_manager.extra_args);
            }
        }
    }

    /// The controller-manager must be able to cut the pod subnet into one range for each node.
    fn node_ranges(&mut self, pods: IpNet, arguments: &Arguments) {
        let flag = if pods.addr().is_ipv4() { "node-cidr-mask-size-ipv4" } else { "node-cidr-mask-size-ipv6" };
        let default = crate::controllers::node_mask_size(pods);
        let given = arguments.get(flag).or(arguments.get("node-cidr-mask-size"));
        let Some(size) =
            given.map_or(Some(default), |size| size.parse().ok()).filter(|&size| size <= pods.max_prefix_len())
        else {
            let fault = Fault::new(format!("{flag} is not a prefix length that suits {pods}"));
            return self.refuse("controllerManager.extraArgs", fault);
        };
        let why = match size.checked_sub(pods.prefix_len()) {
            None => "is smaller than one",
            Some(17..) => "makes more than 65536",
            Some(_) => return,
        };
        let help = format!("change the subnet, or set {flag} in controllerManager.extraArgs");
        self.refuse(
            "networking.podSubnet",
            Fault::new(format!("{pods} {why} of the nodes' /{size} ranges")).help(help),
        );
    }

    fn kubelet(&mut self, document: &Value) {
        for finding in kubelet::check(document) {
            let problem = (finding.field.clone(), Fault::new(finding.to_string()));
            match finding.severity {
                Severity::Error => self.errors.push(problem),
                Severity::Warning => self.warnings.push(problem),
            }
        }
    }

    fn kube_proxy(&mut self, document: &Value) {
        let known = addons::kube_proxy::FIELDS;
        let fields = document.as_object().into_iter().flat_map(|fields| fields.keys());
        for field in fields.filter(|field| !known.contains(&field.as_str())).take(MAX_ERRORS + 1) {
            let fault = Fault::new(format!("{field} is not a field of {}", Kind::KubeProxy));
            self.warnings.push((field.clone(), fault.suggest(field, known.iter().copied())));
        }
        let modes = ["iptables", "ipvs", "nftables"];
        if let Some(mode) = document["mode"].as_str().filter(|mode| !mode.is_empty() && !modes.contains(mode)) {
            self.refuse("mode", Fault::new(format!("{mode:?} is not a mode of kube-proxy")).suggest(mode, modes));
        }
    }
}
