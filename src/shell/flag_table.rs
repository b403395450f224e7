//! Every flag that sets a part of a request, under kubeadm's name for it. They are applied in this order.

use std::str::FromStr;

use nodectl_cluster::config::{
    ApiEndpoint, Configuration, FileDiscovery, JoinControlPlane, Kind, NodeRegistration, Patches, TokenDiscovery,
    UpgradeConfiguration,
};
use nodectl_cluster::fault::Fault;
use nodectl_cluster::settings::SnapshotSchedule;
use nodectl_cluster::yaml;
use nodectl_phases::request::Request;
use nodectl_phases::runner::Flag;

pub struct Definition {
    pub flag: Flag,
    pub takes: Takes,
    pub help: &'static str,
    pub apply: fn(&mut Draft, &str) -> Result<(), Fault>,
}

#[derive(Clone, Copy)]
pub enum Takes {
    Nothing,
    One(&'static str),
    /// Apart by commas, or by repeating the flag.
    List(&'static str),
}

/// A request in the making. Where a flag belongs depends on the command's own `kind` of document.
pub struct Draft {
    pub request: Request,
    pub kind: Kind,
    pub warnings: Vec<Fault>,
}

/// Declares flags as `Flag takes "help" => |draft, text| statement;`.
macro_rules! flags {
    ($($flag:ident $takes:ident $(($value:literal))? $help:literal => |$draft:pat_param, $text:pat_param| $apply:expr;)*) => {{
        // A flag that has no row does not compile.
        const _: fn(Flag) = |flag| match flag { $(Flag::$flag => {})* };
        &[$(Definition {
            flag: Flag::$flag,
            takes: Takes::$takes $(($value))?,
            help: $help,
            apply: |$draft, $text| {
                $apply;
                Ok(())
            },
        }),*]
    }};
}

/// Sets a field in those sections of the `UpgradeConfiguration`. Each command then reads its own.
macro_rules! upgrade {
    ($draft:ident.{$($section:ident),+}.$field:ident = $value:expr) => {{
        $($draft.request.configuration.upgrade.$section.$field = Some($value);)+
    }};
}

#[rustfmt::skip]
pub const FLAGS: &[Definition] = flags! {
    Config One("FILE") "A kubeadm configuration; flags win over it"
        => |_, _| {};
    AllowUnknownFields Nothing "Only warn of a field in --config that nodectl does not know"
        => |_, text| boolean(text)?;
    DryRun Nothing "Change nothing, and say what would be done"
        => |d, text| {
            d.set_dry_run(boolean(text)?);
            upgrade!(d.{apply, node}.dry_run = boolean(text)?);
        };
    SkipPhases List("PHASES") "Phases to leave out, such as addon/kube-proxy"
        => |d, text| {
            *d.skip_phases() = list(text)?;
            upgrade!(d.{apply, node}.skip_phases = list(text)?);
        };
    IgnorePreflightErrors List("CHECKS") "Checks whose failure is only a warning, such as NumCPU, or all"
        => |d, text| for ignored in d.ignored_checks() {
            ignored.extend(list::<String>(text)?);
        };
    Force Nothing "Do not ask before going on; for an upgrade, also accept a pre-release and the nodes' skew"
        => |d, text| {
            d.request.configuration.reset.force = boolean(text)?;
            upgrade!(d.{apply}.force_upgrade = boolean(text)?);
        };
    Yes Nothing "Do not ask before going on"
        => |d, text| d.request.options.is_confirmed = boolean(text)?;
    ForceConflicts Nothing "Overwrite a setting that was edited in the cluster, or on this node, since the last run"
        => |d, text| d.request.options.forces_conflicts = boolean(text)?;
    SnapshotInterval One("DURATION") "How often each control plane takes a snapshot; 0 for never"
        => |d, text| d.request.options.snapshot_interval = Some(SnapshotSchedule::parse_interval(text)?);
    SnapshotsKept One("COUNT") "How many snapshots each control plane keeps"
        => |d, text| d.request.options.snapshots_kept = Some(SnapshotSchedule::parse_kept(text)?);
    ApproveServingCertificates Nothing "Have the control planes approve each node's serving certificate, after checks"
        => |d, text| d.request.options.approves_serving = Some(boolean(text)?);
    NetworkPolicy Nothing "Have the built-in network enforce NetworkPolicy, as a new cluster's does; =false turns that off"
        => |d, text| d.request.options.enforces_policies = Some(boolean(text)?);
    PodNetworkPaths One("CHOICE") "How the built-in network reaches other nodes: auto, direct or tunnel [at first: auto]"
        => |d, text| d.request.options.pod_network_paths = Some(text.parse()?);
    CleanupTmpDir Nothing "Empty /etc/kubernetes/tmp too"
        => |d, text| d.request.configuration.reset.cleanup_tmp_dir = boolean(text)?;

    NodeName One("NAME") "The node's name [default: the host name]"
        => |d, text| d.registration().name = Some(text.parse()?);
    CriSocket One("SOCKET") "The container runtime's socket [default: the one that answers]"
        => |d, text| {
            d.registration().cri_socket = Some(text.parse()?);
            d.request.configuration.reset.cri_socket = Some(text.parse()?);
        };
    NodeAgent One("AGENT") "What runs this node's pods: embedded or kubelet [default: embedded]"
        => |d, text| d.request.options.node_agent = Some(text.parse()?);
    AutoRenewCertificates Nothing "Have the agent renew this control plane's certificates [default: true]"
        => |d, text| d.request.options.auto_renewal = Some(boolean(text)?);
    Patches One("DIR") "A directory of patches, named TARGET[suffix][+strategic|merge|json].yaml"
        => |d, text| {
            d.request.configuration.init.patches.directory = Some(text.into());
            d.request.configuration.join.patches.directory = Some(text.into());
            upgrade!(d.{apply, node}.patches = Patches { directory: Some(text.into()) });
        };

    ControlPlane Nothing "Join as a control plane, not as a worker"
        => |d, text| {
            let own = &mut d.request.configuration.join.control_plane;
            *own = boolean(text)?.then(|| own.take().unwrap_or_default());
        };
    ApiServerAdvertiseAddress One("IP") "This API server's address [default: that of the default route]"
        => |d, text| {
            let address = described(text, "an IP address")?;
            d.endpoint(Flag::ApiServerAdvertiseAddress).into_iter().for_each(|own| own.advertise_address = Some(address));
        };
    ApiServerBindPort One("PORT") "This API server's port [default: 6443]"
        => |d, text| {
            let port = described(text, "a port from 1 to 65535")?;
            d.endpoint(Flag::ApiServerBindPort).into_iter().for_each(|own| own.bind_port = port);
        };
    ApiServerCertExtraSans List("NAMES") "More names and addresses for the API server's certificate"
        => |d, text| d.request.configuration.cluster.api_server.cert_sans = list(text)?;
    ControlPlaneEndpoint One("HOST[:PORT]") "The address that stands for all control planes"
        => |d, text| d.request.configuration.cluster.control_plane_endpoint = Some(text.parse()?);
    VirtualAddress One("ADDRESS") "An unused address of the control planes' subnet, which one of them holds at a time"
        => |d, text| d.request.options.virtual_address = Some((text != "none").then(|| text.parse()).transpose()?);

    PodNetwork One("CHOICE") "builtin or none [default: builtin, unless this host has a CNI configuration]"
        => |d, text| d.request.options.pod_network = Some(text.parse()?);
    PodNetworkCidr One("CIDR") "The pods' addresses [default for the built-in network: 10.244.0.0/16]"
        => |d, text| d.request.configuration.cluster.networking.pod_subnet = Some(text.parse()?);
    ServiceCidr One("CIDR") "The Services' addresses [default: 10.96.0.0/12]"
        => |d, text| d.request.configuration.cluster.networking.service_subnet = text.parse()?;
    ServiceDnsDomain One("DOMAIN") "The domain of the Services' names [default: cluster.local]"
        => |d, text| d.request.configuration.cluster.networking.dns_domain = text.into();

    KubernetesVersion One("VERSION") "A version, or a label such as stable-1.34 [default: stable-1]"
        => |d, text| d.request.configuration.cluster.kubernetes_version = text.parse()?;
    ReleaseUrl One("URL") "Where a release label is read, as URL/LABEL.txt [env: NODECTL_RELEASE_URL]"
        => |d, text| d.request.options.versions.release_url = web_address(text)?;
    CiUrl One("URL") "Where a ci/ label is read, as URL/LABEL.txt [env: NODECTL_CI_URL]"
        => |d, text| d.request.options.versions.ci_url = web_address(text)?;
    Offline Nothing "Look up no label, and use the built-in version for it [env: NODECTL_OFFLINE]"
        => |d, text| d.request.options.versions.offline = boolean(text)?;
    Bundle One("FILE") "Take the versions and images from a file of `nodectl bundle create`, and use no registry"
        => |d, text| {
            d.request.options.bundle = Some(text.into());
            d.request.options.versions.offline = true;
        };
    ImageRepository One("REPOSITORY") "Where the images come from [default: registry.k8s.io]"
        => |d, text| d.request.configuration.cluster.image_repository = text.into();
    FeatureGates List("GATE=BOOL") "kubeadm's own feature gates"
        => |d, text| for entry in list::<String>(text)? {
            let (gate, value) = entry.split_once('=').ok_or_else(|| Fault::new(format!("write {entry}=true or {entry}=false")))?;
            d.request.configuration.cluster.feature_gates.insert(yaml::from_str(gate)?, boolean(value.trim())?);
        };

    CertDir One("DIR") "The certificates' directory [default: /etc/kubernetes/pki]"
        => |d, text| {
            let absolute = std::path::absolute(text).map_err(|error| Fault::new(error.to_string()))?;
            d.request.configuration.cluster.certificates_dir = absolute.to_string_lossy().into();
            d.request.configuration.reset.certificates_dir = absolute.to_string_lossy().into();
        };
    KubeconfigDir One("DIR") "Where the kubeconfigs go [default: /etc/kubernetes]"
        => |d, text| d.request.options.kubeconfig_dir = Some(text.into());
    Kubeconfig One("FILE") "The kubeconfig with which to reach the cluster"
        => |d, text| d.request.options.kubeconfig = Some(text.into());
    UploadCerts Nothing "Keep the shared certificates in the cluster for two hours, for control planes that join"
        => |d, text| d.request.options.upload_certs = boolean(text)?;
    CertificateKey One("KEY") "The key that encrypts the uploaded certificates"
        => |d, text| {
            let key = Some(text.parse()?);
            match d.kind {
                Kind::Join => d.joining_control_plane(Flag::CertificateKey).into_iter().for_each(|own| own.certificate_key.clone_from(&key)),
                _ => d.request.configuration.init.certificate_key = key,
            }
        };
    SkipCertificateKeyPrint Nothing "Do not print the certificate key"
        => |d, text| d.request.options.skip_certificate_key_print = boolean(text)?;
    PrintManifest Nothing "Print the objects in place of installing them"
        => |d, text| d.request.options.print_manifest = boolean(text)?;

    Target One("VERSION") "The version to go to, or a label such as stable-1.34"
        => |d, text| upgrade!(d.{apply, diff, plan}.kubernetes_version = text.parse()?);
    AllowExperimentalUpgrades Nothing "Admit alphas, betas and release candidates"
        => |d, text| upgrade!(d.{apply, plan}.allow_experimental_upgrades = boolean(text)?);
    AllowReleaseCandidateUpgrades Nothing "Admit release candidates"
        => |d, text| upgrade!(d.{apply, plan}.allow_rc_upgrades = boolean(text)?);
    CertificateRenewal Nothing "Renew the certificates of each component that is replaced [default: true]"
        => |d, text| upgrade!(d.{apply, node}.certificate_renewal = boolean(text)?);
    EtcdUpgrade Nothing "Upgrade etcd too [default: true]"
        => |d, text| upgrade!(d.{apply, node, plan}.etcd_upgrade = boolean(text)?);
    PrintConfig Nothing "Print the ClusterConfiguration that the upgrade goes by"
        => |d, text| upgrade!(d.{apply, plan}.print_config = boolean(text)?);
    ContextLines One("COUNT") "How many lines to show around each change [default: 3]"
        => |d, text| upgrade!(d.{diff}.context_lines = described(text, "a number of lines")?);

    DiscoveryFile One("FILE") "A kubeconfig, or the https:// URL of one, that says where the cluster is and its CA"
        => |d, text| d.request.configuration.join.discovery.file = Some(FileDiscovery { kube_config_path: text.into() });
    Token One("TOKEN") "The bootstrap token, as abcdef.0123456789abcdef"
        => |d, text| match d.kind {
            Kind::Join if d.request.configuration.join.discovery.file.is_some() => {
                d.request.configuration.join.discovery.tls_bootstrap_token = Some(text.parse()?);
            }
            Kind::Join => {
                d.by_token().token = Some(text.parse()?);
                d.request.configuration.join.discovery.tls_bootstrap_token = Some(text.parse()?);
            }
            _ => d.request.configuration.init.first_grant().token = Some(text.parse()?),
        };
    TokenTtl One("DURATION") "How long the token lasts; 0 is for ever [default: 24h]"
        => |d, text| {
            let grant = d.request.configuration.init.first_grant();
            (grant.ttl, grant.expires) = (Some(text.parse()?), None);
        };
    SkipTokenPrint Nothing "Do not print the token"
        => |d, text| d.request.options.skip_token_print = boolean(text)?;
    DiscoveryToken One("TOKEN") "The token that signs cluster-info, if it is not --token"
        => |d, text| d.by_token().token = Some(text.parse()?);
    TlsBootstrapToken One("TOKEN") "The token with which the node asks for its certificate, if it is not --token"
        => |d, text| d.request.configuration.join.discovery.tls_bootstrap_token = Some(text.parse()?);
    DiscoveryTokenCaCertHash List("PIN") "The pin of the cluster's CA, as sha256:..."
        => |d, text| d.by_token().ca_cert_hashes = list(text)?;
    DiscoveryTokenUnsafeSkipCaVerification Nothing "Trust the cluster with no pin"
        => |d, text| d.by_token().unsafe_skip_ca_verification = boolean(text)?;
    Server One("HOST:PORT") "The cluster's API server"
        => |d, text| {
            let endpoint = text.parse()?;
            match d.request.configuration.join.discovery.file {
                Some(_) => d.warnings.push(Fault::new(format!("the discovery file names the API server, so {endpoint} is not used"))),
                None => d.by_token().api_server_endpoint = Some(endpoint),
            }
        };
};

impl Draft {
    fn registration(&mut self) -> &mut NodeRegistration {
        let configuration = &mut self.request.configuration;
        if self.kind == Kind::Join {
            &mut configuration.join.node_registration
        } else {
            &mut configuration.init.node_registration
        }
    }

    fn ignored_checks(&mut self) -> Vec<&mut Vec<String>> {
        match self.kind {
            Kind::Reset => vec![&mut self.request.configuration.reset.ignore_preflight_errors],
            Kind::Upgrade => {
                let UpgradeConfiguration { apply, node, plan, .. } = &mut self.request.configuration.upgrade;
                let lists = [
                    &mut apply.ignore_preflight_errors,
                    &mut node.ignore_preflight_errors,
                    &mut plan.ignore_preflight_errors,
                ];
                lists.map(Option::get_or_insert_default).into()
            }
            Kind::Inventory => {
                let Configuration { init, join, reset, upgrade, .. } = &mut self.request.configuration;
                vec![
                    &mut init.node_registration.ignore_preflight_errors,
                    &mut join.node_registration.ignore_preflight_errors,
                    &mut reset.ignore_preflight_errors,
                    upgrade.apply.ignore_preflight_errors.get_or_insert_default(),
                    upgrade.node.ignore_preflight_errors.get_or_insert_default(),
                ]
            }
            _ => vec![&mut self.registration().ignore_preflight_errors],
        }
    }

    fn skip_phases(&mut self) -> &mut Vec<String> {
        self.request.configuration.run_settings(self.kind).0
    }

    fn set_dry_run(&mut self, is_dry_run: bool) {
        *self.request.configuration.run_settings(self.kind).1 = is_dry_run;
        self.request.options.dry_run = is_dry_run;
    }

    fn by_token(&mut self) -> &mut TokenDiscovery {
        self.request.configuration.join.discovery.bootstrap_token.get_or_insert_default()
    }

    fn endpoint(&mut self, flag: Flag) -> Option<&mut ApiEndpoint> {
        match self.kind {
            Kind::Join => self.joining_control_plane(flag).map(|own| &mut own.local_api_endpoint),
            _ => Some(&mut self.request.configuration.init.local_api_endpoint),
        }
    }

    fn joining_control_plane(&mut self, flag: Flag) -> Option<&mut JoinControlPlane> {
        let own = self.request.configuration.join.control_plane.as_mut();
        if own.is_none() {
            self.warnings.push(Fault::new(format!("{flag} has no effect without --control-plane")));
        }
        own
    }
}

/// The spellings that Go takes.
pub fn boolean(text: &str) -> Result<bool, Fault> {
    match text.to_lowercase().as_str() {
        "true" | "t" | "1" => Ok(true),
        "false" | "f" | "0" => Ok(false),
        _ => Err(Fault::new(format!("{text:?} is neither true nor false"))),
    }
}

fn list<T: FromStr<Err: ToString>>(text: &str) -> Result<Vec<T>, Fault> {
    let entries = text.split(',').map(str::trim).filter(|entry| !entry.is_empty());
    entries.map(|entry| entry.parse().map_err(|error: T::Err| Fault::from_text(&error.to_string()))).collect()
}

fn described<T: FromStr>(text: &str, what: &str) -> Result<T, Fault> {
    text.parse().map_err(|_| Fault::new(format!("{text:?} is not {what}")))
}

fn web_address(text: &str) -> Result<String, Fault> {
    let is_web = text.starts_with("https://") || text.starts_with("http://");
    is_web.then(|| text.into()).ok_or_else(|| Fault::new("the URL must begin with https:// or http://"))
}
