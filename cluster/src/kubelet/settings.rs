//! The fields that the agent honours, with the kubelet's defaults.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;
use std::time::Duration;

use k8s_openapi::api::core::v1::Taint;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::fields::is_blank;
use super::{
    Cgroups, Enforcement, Eviction, Finding, HostDemands, ImageRetention, LogRetention, Logging, Managers, ManifestUrl,
    Rates, Severity, ShutdownStage, Threshold, eviction, features, managers, retention, shutdown, tls,
};
use crate::quantity::Quantity;
use crate::{duration, paths};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CgroupDriver {
    Systemd,
    Cgroupfs,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub enum AuthorizationMode {
    Webhook,
    AlwaysAllow,
}

/// Nothing older than TLS 1.2 is ever spoken, which satisfies a lower minimum too.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub enum TlsVersion {
    #[serde(rename = "VersionTLS12", alias = "VersionTLS11", alias = "VersionTLS10")]
    V12,
    #[serde(rename = "VersionTLS13")]
    V13,
}

/// Which of the node's images a pod may use only if it could pull them too.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum PullVerification {
    NeverVerify,
    NeverVerifyPreloadedImages,
    NeverVerifyAllowlistedImages,
    AlwaysVerify,
}

#[derive(Debug, Clone)]
pub struct Authentication {
    pub anonymous: bool,
    pub webhook: bool,
    pub cache_ttl: Duration,
    pub client_ca_file: Option<PathBuf>,
}

#[derive(Debug, Clone)]
pub struct Authorization {
    pub mode: AuthorizationMode,
    pub authorized_ttl: Duration,
    pub unauthorized_ttl: Duration,
}

/// A KubeletConfiguration as it was written. It does not print, since a header for `staticPodURL` may be a secret.
#[derive(Clone)]
pub struct Document(pub Value);

debug_as_secret!(Document);

#[derive(Debug, Clone)]
pub struct Settings {
    pub document: Document,
    pub runtime_endpoint: String,
    pub image_service_endpoint: Option<String>,
    pub cgroups: Cgroups,
    /// `--runtime-cgroups`
    pub runtime_cgroup: Option<PathBuf>,
    pub demands: HostDemands,
    pub makes_iptables_chains: bool,
    pub logging: Logging,
    pub rates: Rates,
    pub runtime_request_timeout: Duration,
    pub cgroup_driver: CgroupDriver,
    pub oom_score_adj: i32,
    pub max_open_files: u64,

    pub enable_server: bool,
    pub enable_debugging_handlers: bool,
    pub address: IpAddr,
    pub port: u16,
    pub healthz_address: IpAddr,
    /// Zero turns the endpoint off.
    pub healthz_port: u16,
    /// The certificate and the key.
    pub tls_files: Option<(PathBuf, PathBuf)>,
    pub tls_min_version: TlsVersion,
    /// By their numbers in IANA's registries. `None` for all.
    pub tls_cipher_suites: Option<Vec<u16>>,
    pub tls_groups: Option<Vec<u16>>,
    /// `--cert-dir`
    pub cert_dir: PathBuf,
    pub read_only_port: Option<u16>,
    pub serves_system_logs: bool,
    pub serves_log_queries: bool,
    pub authentication: Authentication,
    pub authorization: Authorization,
    pub rotate_certificates: bool,
    pub server_tls_bootstrap: bool,

    pub provider_id: Option<String>,
    pub register_with_taints: Vec<Taint>,
    pub registers_node: bool,
    pub max_pods: u32,
    pub pods_per_core: Option<u32>,
    /// `localStorageCapacityIsolation`
    pub isolates_storage: bool,
    /// `kernelMemcgNotification`
    pub watches_memory_closely: bool,
    /// `kubeReserved` and `systemReserved` together.
    pub reserved: BTreeMap<String, Quantity>,
    /// Whether the pods as a whole are kept out of what is reserved.
    pub enforces_allocatable: bool,
    /// `evictionHard`, by signal.
    pub pressure_thresholds: BTreeMap<String, Threshold>,
    pub eviction: Eviction,
    pub images: ImageRetention,
    pub logs: LogRetention,
    pub lease_duration: Duration,
    pub status_update_frequency: Duration,
    pub status_report_frequency: Duration,
    pub feature_gates: BTreeMap<String, bool>,
    pub managers: Managers,
    pub shutdown: Vec<ShutdownStage>,

    pub static_pod_path: Option<PathBuf>,
    pub static_pod_url: Option<ManifestUrl>,
    /// How often the ConfigMaps and Secrets of volumes are read, if they are not watched.
    pub object_poll_interval: Option<Duration>,
    pub kills_single_processes: bool,
    pub file_check_frequency: Duration,
    pub pod_logs_dir: PathBuf,
    pub cluster_dns: Vec<IpAddr>,
    pub cluster_domain: Option<String>,
    pub resolv_conf: Option<PathBuf>,
    pub cpu_cfs_quota: bool,
    pub pod_pids_limit: Option<i64>,
    pub seccomp_default: bool,
    pub allowed_unsafe_sysctls: Vec<String>,
    pub max_restart_period: Duration,
    /// `None` for no limit.
    pub parallel_image_pulls: Option<u32>,
    pub volume_stats_period: Duration,
    /// `swapBehavior: LimitedSwap`
    pub has_limited_swap: bool,
    /// The length of a user namespace's range of ids.
    pub ids_per_pod: u32,
    /// `None` leaves it to the feature gate.
    pub pull_verification: Option<PullVerification>,
    pub unverified_images: Vec<String>,
}

/// A user namespace has a multiple of this many ids.
const ID_BLOCK: u32 = 1 << 16;

impl Settings {
    pub fn parse(configuration: &Value) -> Result<Self, Finding> {
        let source = Source(configuration);
        let cgroups = Cgroups::parse(&source)?;
        let tls_files = match (source.get("tlsCertFile")?, source.get("tlsPrivateKeyFile")?) {
            (Some(certificate), Some(key)) => Some((certificate, key)),
            (None, None) => None,
            _ => return Err(Finding::error("tlsCertFile", "and tlsPrivateKeyFile must be set together")),
        };
        let pull_limit = source.get("maxParallelImagePulls")?;
        let serial_pulls = source.get("serializeImagePulls")?.unwrap_or(pull_limit.is_none());
        let ids_per_pod: u32 = source.get("userNamespaces.idsPerPod")?.unwrap_or(ID_BLOCK);
        if !ids_per_pod.is_multiple_of(ID_BLOCK) {
            return Err(Finding::error("userNamespaces.idsPerPod", format!("must be a multiple of {ID_BLOCK}")));
        }
        let strategy = source.get::<String>("configMapAndSecretChangeDetectionStrategy")?;
        let mut settings = Self {
            document: Document(configuration.clone()),
            image_service_endpoint: source.get("imageServiceEndpoint")?,
            runtime_cgroup: None,
            demands: HostDemands::parse(&source)?,
            makes_iptables_chains: source.get("makeIPTablesUtilChains")?.unwrap_or(true),
            logging: Logging::parse(&source)?,
            rates: Rates::parse(&source)?,
            runtime_endpoint: source
                .get("containerRuntimeEndpoint")?
                .unwrap_or_else(|| "unix:///run/containerd/containerd.sock".into()),
            runtime_request_timeout: source.duration("runtimeRequestTimeout", 120)?,
            cgroup_driver: source.get("cgroupDriver")?.unwrap_or(CgroupDriver::Cgroupfs),
            oom_score_adj: source.even_if_zero("oomScoreAdj")?.unwrap_or(-999),
            max_open_files: source.get("maxOpenFiles")?.unwrap_or(1_000_000),

            enable_server: source.get("enableServer")?.unwrap_or(true),
            enable_debugging_handlers: source.get("enableDebuggingHandlers")?.unwrap_or(true),
            address: source.get("address")?.unwrap_or(Ipv4Addr::UNSPECIFIED.into()),
            port: source.get("port")?.unwrap_or(10250),
            healthz_address: source.get("healthzBindAddress")?.unwrap_or(Ipv4Addr::LOCALHOST.into()),
            healthz_port: source.even_if_zero("healthzPort")?.unwrap_or(10248),
            tls_files,
            tls_min_version: source.get("tlsMinVersion")?.unwrap_or(TlsVersion::V12),
            tls_cipher_suites: tls::cipher_suites(&source)?,
            tls_groups: source.get("tlsCurvePreferences")?,
            cert_dir: paths::KUBELET_PKI_DIR.into(),
            read_only_port: source.get("readOnlyPort")?,
            serves_system_logs: source.get("enableSystemLogHandler")?.unwrap_or(true),
            serves_log_queries: source.get("enableSystemLogQuery")?.unwrap_or(false),
            authentication: Authentication {
                anonymous: source.get("authentication.anonymous.enabled")?.unwrap_or(false),
                webhook: source.get("authentication.webhook.enabled")?.unwrap_or(true),
                cache_ttl: source.duration("authentication.webhook.cacheTTL", 120)?,
                client_ca_file: source.get("authentication.x509.clientCAFile")?,
            },
            authorization: Authorization {
                mode: source.get("authorization.mode")?.unwrap_or(AuthorizationMode::Webhook),
                authorized_ttl: source.duration("authorization.webhook.cacheAuthorizedTTL", 300)?,
                unauthorized_ttl: source.duration("authorization.webhook.cacheUnauthorizedTTL", 30)?,
            },
            rotate_certificates: source.get("rotateCertificates")?.unwrap_or(false),
            server_tls_bootstrap: source.get("serverTLSBootstrap")?.unwrap_or(false),

            provider_id: source.get("providerID")?,
            register_with_taints: source.get("registerWithTaints")?.unwrap_or_default(),
            max_pods: source.get("maxPods")?.unwrap_or(110),
            registers_node: source.get("registerNode")?.unwrap_or(true),
            pods_per_core: source.get("podsPerCore")?,
            isolates_storage: source.get("localStorageCapacityIsolation")?.unwrap_or(true),
            watches_memory_closely: source.get("kernelMemcgNotification")?.unwrap_or(false),
            reserved: cgroups.reserved(),
            enforces_allocatable: cgroups.enforced.contains(&Enforcement::Pods),
            cgroups,
            pressure_thresholds: eviction::default_thresholds(),
            eviction: Eviction::default(),
            images: ImageRetention::default(),
            logs: LogRetention::default(),
            lease_duration: Duration::from_secs(source.get("nodeLeaseDurationSeconds")?.unwrap_or(40)),
            status_update_frequency: source.duration("nodeStatusUpdateFrequency", 10)?,
            status_report_frequency: source.duration("nodeStatusReportFrequency", 300)?,
            feature_gates: source.get("featureGates")?.unwrap_or_default(),
            managers: Managers::default(),
            shutdown: shutdown::stages(&source)?,

            static_pod_path: source.get("staticPodPath")?,
            static_pod_url: ManifestUrl::parse(&source)?,
            object_poll_interval: strategy
                .is_some_and(|it| it != "Watch")
                .then_some(source.duration("syncFrequency", 60)?),
            kills_single_processes: source.get("singleProcessOOMKill")?.unwrap_or(false),
            file_check_frequency: source.duration("fileCheckFrequency", 20)?,
            pod_logs_dir: source.get("podLogsDir")?.unwrap_or_else(|| paths::POD_LOGS_DIR.into()),
            cluster_dns: source.get("clusterDNS")?.unwrap_or_default(),
            cluster_domain: source.get("clusterDomain")?,
            resolv_conf: Some(source.even_if_zero("resolvConf")?.unwrap_or_else(|| PathBuf::from("/etc/resolv.conf")))
                .filter(|path| !path.as_os_str().is_empty()),
            cpu_cfs_quota: source.get("cpuCFSQuota")?.unwrap_or(true),
            pod_pids_limit: source.get("podPidsLimit")?.filter(|&limit| limit > 0),
            seccomp_default: source.get("seccompDefault")?.unwrap_or(false),
            allowed_unsafe_sysctls: source.get("allowedUnsafeSysctls")?.unwrap_or_default(),
            max_restart_period: source.duration("crashLoopBackOff.maxContainerRestartPeriod", 300)?,
            parallel_image_pulls: if serial_pulls { Some(1) } else { pull_limit },
            volume_stats_period: source.duration("volumeStatsAggPeriod", 60)?,
            has_limited_swap: source.at("memorySwap.swapBehavior") == "LimitedSwap",
            ids_per_pod,
            pull_verification: source.get("imagePullCredentialsVerificationPolicy")?,
            unverified_images: source.get("preloadedImagesVerificationAllowlist")?.unwrap_or_default(),
        };
        eviction::amend(&mut settings, &source)?;
        retention::amend(&mut settings, &source)?;
        managers::amend(&mut settings, &source)?;
        Ok(settings)
    }

    /// What is wrong only in combination. A flag may supply either half, so ask once flags are applied.
    pub(super) fn contradictions(&self) -> impl Iterator<Item = Finding> + use<> {
        let has_idle_list = !self.unverified_images.is_empty()
            && self.pull_verification != Some(PullVerification::NeverVerifyAllowlistedImages);
        let idle_list = has_idle_list.then(|| {
            Finding::error("preloadedImagesVerificationAllowlist", "needs the policy NeverVerifyAllowlistedImages")
        });
        let open_port = self.read_only_port.map(|port| Finding {
            severity: Severity::Warning,
            ..Finding::error(
                "readOnlyPort",
                format!("shows the node's pods and their variables to anybody, on port {port}"),
            )
        });
        let single = [
            open_port,
            eviction::contradiction(&self.eviction),
            retention::contradiction(&self.images),
            idle_list,
            self.cgroups.contradiction(),
            tls::contradiction(self.tls_groups.as_deref()),
        ];
        single
            .into_iter()
            .flatten()
            .chain(managers::contradictions(self))
            .chain(features::not_honoured(&self.feature_gates))
    }
}

pub(super) struct Source<'a>(&'a Value);

impl Source<'_> {
    /// As in Go, an empty or zero value is the same as none.
    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>, Finding> {
        if is_blank(self.at(path)) { Ok(None) } else { self.even_if_zero(path) }
    }

    pub fn even_if_zero<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>, Finding> {
        serde_path_to_error::deserialize(self.at(path)).map_err(|error| {
            let within = Some(error.path().to_string()).filter(|within| within.starts_with('[')).unwrap_or_default();
            Finding::error(format!("{path}{within}"), format!("is not valid: {}", error.inner()))
        })
    }

    pub fn amend<T: DeserializeOwned>(&self, path: &str, setting: &mut T) -> Result<(), Finding> {
        if let Some(given) = self.even_if_zero(path)? {
            *setting = given;
        }
        Ok(())
    }

    pub fn amend_duration(&self, path: &str, setting: &mut Duration) -> Result<(), Finding> {
        let given = self.get::<duration::Duration>(path)?.filter(|duration| !duration.is_zero());
        *setting = given.map_or(*setting, Into::into);
        Ok(())
    }

    pub fn duration(&self, path: &str, default_seconds: u64) -> Result<Duration, Finding> {
        let mut duration = Duration::from_secs(default_seconds);
        self.amend_duration(path, &mut duration).map(|()| duration)
    }

    fn at(&self, path: &str) -> &Value {
        path.split('.').fold(self.0, |value, key| &value[key])
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn zero_means_the_default_except_where_it_is_a_choice() {
        let zeros = json!({"runtimeRequestTimeout": "0s", "maxPods": 0, "oomScoreAdj": 0, "resolvConf": ""});
        let settings = Settings::parse(&zeros).unwrap();
        assert_eq!((settings.runtime_request_timeout.as_secs(), settings.max_pods), (120, 110));
        assert_eq!((settings.oom_score_adj, settings.resolv_conf), (0, None));
    }

    #[test]
    fn an_empty_configuration_is_closed_to_strangers() {
        let settings = Settings::parse(&json!({})).unwrap();
        assert!(!settings.authentication.anonymous);
        assert_eq!(settings.authorization.mode, AuthorizationMode::Webhook);
    }

    #[test]
    fn reservations_add_up() {
        let both = json!({"kubeReserved": {"cpu": "100m"}, "systemReserved": {"cpu": "1"}});
        assert_eq!(Settings::parse(&both).unwrap().reserved["cpu"].millis(), 1100);
    }
}
