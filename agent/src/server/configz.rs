//! `/configz`: the configuration in force, with defaults and flags applied. What the agent does not honour is left out.

use std::collections::BTreeMap;

use nodectl_cluster::duration::Duration;
use nodectl_cluster::kubelet::{AuthorizationMode, Settings, TlsVersion};
use nodectl_cluster::redaction::without_passwords;
use serde_json::{Value, json};

pub fn in_force(settings: &Settings) -> Value {
    let document = &settings.document.0;
    let areas = [
        access(settings, document),
        node(settings, document),
        pressure(settings),
        pods(settings),
        managers(settings, document),
        host(settings, document),
    ];
    let fields = areas.iter().filter_map(Value::as_object).flatten().filter(|(_, value)| !value.is_null());
    json!({ "kubeletconfig": fields.collect::<BTreeMap<_, _>>() })
}

fn access(settings: &Settings, document: &Value) -> Value {
    let Settings { authentication, authorization, tls_files, .. } = settings;
    json!({
        "enableServer": settings.enable_server,
        "enableDebuggingHandlers": settings.enable_debugging_handlers,
        "address": settings.address,
        "port": settings.port,
        "healthzBindAddress": settings.healthz_address,
        "healthzPort": settings.healthz_port,
        "tlsCertFile": tls_files.as_ref().map(|(certificate, _)| certificate),
        "tlsPrivateKeyFile": tls_files.as_ref().map(|(_, key)| key),
        "tlsMinVersion": match settings.tls_min_version {
            TlsVersion::V12 => "VersionTLS12",
            TlsVersion::V13 => "VersionTLS13",
        },
        "tlsCipherSuites": document["tlsCipherSuites"],
        "tlsCurvePreferences": settings.tls_groups,
        "readOnlyPort": settings.read_only_port,
        "enableSystemLogHandler": settings.serves_system_logs,
        "enableSystemLogQuery": settings.serves_log_queries,
        "rotateCertificates": settings.rotate_certificates,
        "serverTLSBootstrap": settings.server_tls_bootstrap,
        "authentication": {
            "anonymous": { "enabled": authentication.anonymous },
            "webhook": { "enabled": authentication.webhook, "cacheTTL": written(authentication.cache_ttl) },
            "x509": { "clientCAFile": authentication.client_ca_file.clone().unwrap_or_default() },
        },
        "authorization": {
            "mode": match authorization.mode {
                AuthorizationMode::Webhook => "Webhook",
                AuthorizationMode::AlwaysAllow => "AlwaysAllow",
            },
            "webhook": {
                "cacheAuthorizedTTL": written(authorization.authorized_ttl),
                "cacheUnauthorizedTTL": written(authorization.unauthorized_ttl),
            },
        },
    })
}

fn node(settings: &Settings, document: &Value) -> Value {
    json!({
        "providerID": settings.provider_id,
        "registerWithTaints": settings.register_with_taints,
        "maxPods": settings.max_pods,
        "podsPerCore": settings.pods_per_core,
        "registerNode": settings.registers_node,
        "kubeReserved": document["kubeReserved"],
        "systemReserved": document["systemReserved"],
        "enforceNodeAllocatable": settings.cgroups.enforced,
        "nodeLeaseDurationSeconds": settings.lease_duration.as_secs(),
        "nodeStatusUpdateFrequency": written(settings.status_update_frequency),
        "nodeStatusReportFrequency": written(settings.status_report_frequency),
        "oomScoreAdj": settings.oom_score_adj,
        "maxOpenFiles": settings.max_open_files,
        "featureGates": Some(&settings.feature_gates).filter(|it| !it.is_empty()),
        "shutdownGracePeriod": document["shutdownGracePeriod"],
        "shutdownGracePeriodCriticalPods": document["shutdownGracePeriodCriticalPods"],
        "shutdownGracePeriodByPodPriority": document["shutdownGracePeriodByPodPriority"],
    })
}

fn pressure(Settings { pressure_thresholds, eviction, images, logs, .. }: &Settings) -> Value {
    json!({
        "evictionHard": pressure_thresholds,
        "evictionSoft": eviction.soft,
        "evictionSoftGracePeriod": eviction.soft_grace_periods,
        "evictionMinimumReclaim": eviction.minimum_reclaim,
        "evictionMaxPodGracePeriod": eviction.max_pod_grace.map_or(json!(-1), |grace| grace.as_secs().into()),
        "evictionPressureTransitionPeriod": written(eviction.transition_period),
        "mergeDefaultEvictionSettings": eviction.merges_defaults,
        "imageGCHighThresholdPercent": images.high_percent,
        "imageGCLowThresholdPercent": images.low_percent,
        "imageMinimumGCAge": written(images.minimum_age),
        "imageMaximumGCAge": written(images.maximum_age.unwrap_or_default()),
        "nodeStatusMaxImages": images.most_reported.map_or(json!(-1), Value::from),
        "containerLogMaxSize": logs.max_size.map_or("-1".into(), |size| size.to_string()),
        "containerLogMaxFiles": logs.max_files,
        "containerLogMaxWorkers": logs.workers,
        "containerLogMonitorInterval": written(logs.interval),
    })
}

fn pods(settings: &Settings) -> Value {
    json!({
        "containerRuntimeEndpoint": settings.runtime_endpoint,
        "runtimeRequestTimeout": written(settings.runtime_request_timeout),
        "cgroupDriver": settings.cgroup_driver,
        "serializeImagePulls": settings.parallel_image_pulls == Some(1),
        "maxParallelImagePulls": settings.parallel_image_pulls,
        "staticPodPath": settings.static_pod_path,
        "fileCheckFrequency": written(settings.file_check_frequency),
        "podLogsDir": settings.pod_logs_dir,
        "clusterDNS": settings.cluster_dns,
        "clusterDomain": settings.cluster_domain,
        "resolvConf": settings.resolv_conf.clone().unwrap_or_default(),
        "cpuCFSQuota": settings.cpu_cfs_quota,
        "podPidsLimit": settings.pod_pids_limit.unwrap_or(-1),
        "imageServiceEndpoint": settings.image_service_endpoint,
        "singleProcessOOMKill": settings.kills_single_processes,
        "localStorageCapacityIsolation": settings.isolates_storage,
        "staticPodURL": settings.static_pod_url.as_ref().map(|it| without_passwords(&it.url)),
        "httpCheckFrequency": settings.static_pod_url.as_ref().map(|it| written(it.interval)),
        "syncFrequency": settings.object_poll_interval.map(written),
        "memorySwap": { "swapBehavior": if settings.has_limited_swap { "LimitedSwap" } else { "NoSwap" } },
        "userNamespaces": { "idsPerPod": settings.ids_per_pod },
        "imagePullCredentialsVerificationPolicy": settings.pull_verification,
        "preloadedImagesVerificationAllowlist": Some(&settings.unverified_images).filter(|it| !it.is_empty()),
        "seccompDefault": settings.seccomp_default,
        "allowedUnsafeSysctls": settings.allowed_unsafe_sysctls,
        "crashLoopBackOff": { "maxContainerRestartPeriod": written(settings.max_restart_period) },
        "volumeStatsAggPeriod": written(settings.volume_stats_period),
    })
}

fn managers(Settings { managers, .. }: &Settings, document: &Value) -> Value {
    json!({
        "cpuManagerPolicy": if managers.has_static_cpus { "static" } else { "none" },
        "cpuManagerPolicyOptions": Some(&managers.cpu_options).filter(|it| !it.is_empty()),
        "reservedSystemCPUs": Some(&managers.reserved_cpus).filter(|it| !it.is_empty()),
        "memoryManagerPolicy": if managers.has_static_memory { "Static" } else { "None" },
        "reservedMemory": document["reservedMemory"],
        "topologyManagerPolicy": managers.topology_policy,
        "topologyManagerPolicyOptions": Some(&managers.topology_options).filter(|it| !it.is_empty()),
        "topologyManagerScope": if managers.aligns_whole_pods { "pod" } else { "container" },
    })
}

fn host(settings @ Settings { cgroups, demands, rates, .. }: &Settings, document: &Value) -> Value {
    json!({
        "cgroupRoot": cgroups.root,
        "cgroupsPerQOS": cgroups.are_per_pod,
        "kubeletCgroups": cgroups.of_agent,
        "systemCgroups": cgroups.of_system,
        "kubeReservedCgroup": cgroups.kube_reserved.cgroup,
        "systemReservedCgroup": cgroups.system_reserved.cgroup,
        "failSwapOn": demands.refuses_swap,
        "failCgroupV1": demands.refuses_cgroup_v1,
        "protectKernelDefaults": demands.protects_kernel_defaults,
        "makeIPTablesUtilChains": settings.makes_iptables_chains,
        "kernelMemcgNotification": settings.watches_memory_closely,
        "configMapAndSecretChangeDetectionStrategy": document["configMapAndSecretChangeDetectionStrategy"],
        "logging": settings.logging,
        "kubeAPIQPS": rates.requests.map(|it| it.per_second),
        "kubeAPIBurst": rates.requests.map(|it| it.burst),
        "eventRecordQPS": rates.events.map(|it| it.per_second),
        "eventBurst": rates.events.map(|it| it.burst),
        "registryPullQPS": rates.pulls.map(|it| it.per_second),
        "registryBurst": rates.pulls.map(|it| it.burst),
    })
}

fn written(duration: std::time::Duration) -> String {
    Duration(duration).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_shown_reads_back_as_the_same_settings() {
        let document = json!({
            "maxPods": 7,
            "podPidsLimit": 9,
            "enforceNodeAllocatable": [],
            "kubeReserved": { "cpu": "100m" },
            "authorization": { "mode": "AlwaysAllow" },
            "runtimeRequestTimeout": "90s",
            "resolvConf": "",
            "readOnlyPort": 10255,
            "tracing": {},
            "tlsCipherSuites": ["TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"],
            "eventRecordQPS": 1,
            "cgroupRoot": "/a",
            "logging": { "verbosity": 2 },
            "protectKernelDefaults": true,
            "configMapAndSecretChangeDetectionStrategy": "Cache",
            "evictionHard": { "pid.available": "2.5%" },
            "evictionSoft": { "memory.available": "1Gi" },
            "evictionSoftGracePeriod": { "memory.available": "90s" },
            "evictionMinimumReclaim": { "memory.available": "1%" },
            "evictionMaxPodGracePeriod": -1,
            "evictionPressureTransitionPeriod": "1m",
            "mergeDefaultEvictionSettings": true,
            "imageGCHighThresholdPercent": 70,
            "imageGCLowThresholdPercent": 0,
            "imageMinimumGCAge": "1h",
            "imageMaximumGCAge": "2h",
            "nodeStatusMaxImages": -1,
            "containerLogMaxSize": "-1",
            "containerLogMaxFiles": 2,
            "containerLogMaxWorkers": 3,
            "containerLogMonitorInterval": "4s",
        });
        let settings = Settings::parse(&document).unwrap();
        let shown = &in_force(&settings)["kubeletconfig"];
        assert_eq!(format!("{:?}", Settings::parse(shown).unwrap()), format!("{settings:?}"));
        assert_eq!((&shown["port"], &shown["runtimeRequestTimeout"]), (&json!(10250), &json!("1m30s")));
        assert_eq!(shown.get("tracing"), None);
    }
}
