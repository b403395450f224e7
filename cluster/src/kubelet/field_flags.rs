//! The flags that are another way to write a field.

use serde_json::{Value, json};

use super::fields::{SECRET, kind_of};
use super::{Finding, Settings, flag_values};

const FLAGS: &[(&str, &str)] = &[
    ("address", "address"),
    ("allowed-unsafe-sysctls", "allowedUnsafeSysctls"),
    ("anonymous-auth", "authentication.anonymous.enabled"),
    ("authentication-token-webhook", "authentication.webhook.enabled"),
    ("authentication-token-webhook-cache-ttl", "authentication.webhook.cacheTTL"),
    ("authorization-mode", "authorization.mode"),
    ("authorization-webhook-cache-authorized-ttl", "authorization.webhook.cacheAuthorizedTTL"),
    ("authorization-webhook-cache-unauthorized-ttl", "authorization.webhook.cacheUnauthorizedTTL"),
    ("cgroup-driver", "cgroupDriver"),
    ("cgroup-root", "cgroupRoot"),
    ("cgroups-per-qos", "cgroupsPerQOS"),
    ("client-ca-file", "authentication.x509.clientCAFile"),
    ("cluster-dns", "clusterDNS"),
    ("cluster-domain", "clusterDomain"),
    ("container-log-max-files", "containerLogMaxFiles"),
    ("container-log-max-size", "containerLogMaxSize"),
    ("container-runtime-endpoint", "containerRuntimeEndpoint"),
    ("contention-profiling", "enableContentionProfiling"),
    ("cpu-cfs-quota", "cpuCFSQuota"),
    ("cpu-cfs-quota-period", "cpuCFSQuotaPeriod"),
    ("cpu-manager-policy", "cpuManagerPolicy"),
    ("cpu-manager-policy-options", "cpuManagerPolicyOptions"),
    ("cpu-manager-reconcile-period", "cpuManagerReconcilePeriod"),
    ("enable-controller-attach-detach", "enableControllerAttachDetach"),
    ("enable-debugging-handlers", "enableDebuggingHandlers"),
    ("enable-server", "enableServer"),
    ("enforce-node-allocatable", "enforceNodeAllocatable"),
    ("event-burst", "eventBurst"),
    ("event-qps", "eventRecordQPS"),
    ("eviction-hard", "evictionHard"),
    ("eviction-max-pod-grace-period", "evictionMaxPodGracePeriod"),
    ("eviction-minimum-reclaim", "evictionMinimumReclaim"),
    ("eviction-pressure-transition-period", "evictionPressureTransitionPeriod"),
    ("eviction-soft", "evictionSoft"),
    ("eviction-soft-grace-period", "evictionSoftGracePeriod"),
    ("fail-cgroupv1", "failCgroupV1"),
    ("fail-swap-on", "failSwapOn"),
    ("feature-gates", "featureGates"),
    ("file-check-frequency", "fileCheckFrequency"),
    ("hairpin-mode", "hairpinMode"),
    ("healthz-bind-address", "healthzBindAddress"),
    ("healthz-port", "healthzPort"),
    ("http-check-frequency", "httpCheckFrequency"),
    ("image-gc-high-threshold", "imageGCHighThresholdPercent"),
    ("image-gc-low-threshold", "imageGCLowThresholdPercent"),
    ("image-service-endpoint", "imageServiceEndpoint"),
    ("iptables-drop-bit", "iptablesDropBit"),
    ("iptables-masquerade-bit", "iptablesMasqueradeBit"),
    ("kernel-memcg-notification", "kernelMemcgNotification"),
    ("kube-api-burst", "kubeAPIBurst"),
    ("kube-api-content-type", "contentType"),
    ("kube-api-qps", "kubeAPIQPS"),
    ("kube-reserved", "kubeReserved"),
    ("kube-reserved-cgroup", "kubeReservedCgroup"),
    ("kubelet-cgroups", "kubeletCgroups"),
    ("local-storage-capacity-isolation", "localStorageCapacityIsolation"),
    ("logging-format", "logging.format"),
    ("make-iptables-util-chains", "makeIPTablesUtilChains"),
    ("manifest-url", "staticPodURL"),
    ("manifest-url-header", "staticPodURLHeader"),
    ("max-open-files", "maxOpenFiles"),
    ("max-pods", "maxPods"),
    ("memory-manager-policy", "memoryManagerPolicy"),
    ("minimum-image-ttl-duration", "imageMinimumGCAge"),
    ("node-status-max-images", "nodeStatusMaxImages"),
    ("node-status-update-frequency", "nodeStatusUpdateFrequency"),
    ("oom-score-adj", "oomScoreAdj"),
    ("pod-cidr", "podCIDR"),
    ("pod-manifest-path", "staticPodPath"),
    ("pod-max-pids", "podPidsLimit"),
    ("pods-per-core", "podsPerCore"),
    ("port", "port"),
    ("protect-kernel-defaults", "protectKernelDefaults"),
    ("provider-id", "providerID"),
    ("qos-reserved", "qosReserved"),
    ("read-only-port", "readOnlyPort"),
    ("register-node", "registerNode"),
    ("register-with-taints", "registerWithTaints"),
    ("registry-burst", "registryBurst"),
    ("registry-qps", "registryPullQPS"),
    ("reserved-cpus", "reservedSystemCPUs"),
    ("reserved-memory", "reservedMemory"),
    ("resolv-conf", "resolvConf"),
    ("rotate-certificates", "rotateCertificates"),
    ("rotate-server-certificates", "serverTLSBootstrap"),
    ("runonce", "runOnce"),
    ("runtime-request-timeout", "runtimeRequestTimeout"),
    ("seccomp-default", "seccompDefault"),
    ("serialize-image-pulls", "serializeImagePulls"),
    ("streaming-connection-idle-timeout", "streamingConnectionIdleTimeout"),
    ("sync-frequency", "syncFrequency"),
    ("system-cgroups", "systemCgroups"),
    ("system-reserved", "systemReserved"),
    ("system-reserved-cgroup", "systemReservedCgroup"),
    ("tls-cert-file", "tlsCertFile"),
    ("tls-cipher-suites", "tlsCipherSuites"),
    ("tls-min-version", "tlsMinVersion"),
    ("tls-private-key-file", "tlsPrivateKeyFile"),
    ("topology-manager-policy", "topologyManagerPolicy"),
    ("topology-manager-policy-options", "topologyManagerPolicyOptions"),
    ("topology-manager-scope", "topologyManagerScope"),
    ("v", "logging.verbosity"),
    ("volume-plugin-dir", "volumePluginDir"),
    ("volume-stats-agg-period", "volumeStatsAggPeriod"),
];

/// Each field that flags have given, in the order of their first mention. Every value is valid.
#[derive(Clone, Default, PartialEq)]
pub struct FieldFlags(Vec<(&'static str, Value)>);

// A header for `staticPodURL` may be among them.
debug_as_secret!(FieldFlags);

impl FieldFlags {
    /// `None` if the flag is not one of these. One that takes a list or a map may be repeated.
    pub fn set(&mut self, name: &str, text: &str) -> Option<Result<(), Finding>> {
        let &(_, field) = FLAGS.iter().find(|(flag, _)| *flag == name)?;
        let value = checked(field, text).map_err(|message| Finding::error(format!("--{name}"), message));
        Some(value.map(|value| match (self.0.iter_mut().find(|(known, _)| *known == field), value) {
            (Some((_, Value::Object(earlier))), Value::Object(more)) => earlier.extend(more),
            (Some((_, Value::Array(earlier))), Value::Array(more)) if field != "registerWithTaints" => {
                earlier.extend(more);
            }
            (Some((_, earlier)), value) => *earlier = value,
            (None, value) => self.0.push((field, value)),
        }))
    }

    pub fn get(&self, field: &str) -> Option<&Value> {
        self.0.iter().find(|(known, _)| *known == field).map(|(_, value)| value)
    }

    /// A flag replaces its field whole. Only feature gates are added to those of the file.
    pub fn write_into(&self, document: &mut Value) {
        for (field, value) in &self.0 {
            match (place(document, field), value) {
                (Value::Object(gates), Value::Object(more)) if *field == "featureGates" => gates.extend(more.clone()),
                (earlier, value) => earlier.clone_from(value),
            }
        }
    }
}

/// The flag that stands for a field, with its dashes.
pub fn flag_for(field: &str) -> Option<String> {
    FLAGS.iter().find(|(_, known)| *known == field).map(|(flag, _)| format!("--{flag}"))
}

fn place<'a>(document: &'a mut Value, field: &str) -> &'a mut Value {
    field.split('.').fold(document, |object, key| {
        if !object.is_object() {
            *object = json!({});
        }
        &mut object[key]
    })
}

fn checked(field: &str, text: &str) -> Result<Value, String> {
    let bad = |expected: &str| format!("must be {expected}, not {:?}", if field == SECRET { "***" } else { text });
    let value = flag_values::read(field, text).map_err(bad)?;
    if let Some(expected) = kind_of(field).and_then(|kind| kind.expectation(&value)) {
        return Err(bad(&expected));
    }
    // A certificate and its key are checked together, once all flags are in.
    if !matches!(field, "tlsCertFile" | "tlsPrivateKeyFile") {
        let mut alone = Value::Null;
        place(&mut alone, field).clone_from(&value);
        Settings::parse(&alone).map_err(|finding| finding.message)?;
    }
    Ok(value)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kubelet::{Flags, Severity, review};

    fn pairs(line: &str) -> Vec<(String, String)> {
        line.split_whitespace().filter_map(|flag| flag.split_once('=')).map(|(a, b)| (a.into(), b.into())).collect()
    }

    #[test]
    fn each_flag_replaces_its_field() {
        let flags = pairs(
            "container-log-max-files=3 container-log-max-size=1Mi eviction-hard=pid.available<9 \
             eviction-hard=nodefs.available<1% eviction-max-pod-grace-period=-1 \
             eviction-minimum-reclaim=pid.available=2 eviction-pressure-transition-period=1m \
             eviction-soft=pid.available<20 eviction-soft-grace-period=pid.available=5s image-gc-high-threshold=60 \
             image-gc-low-threshold=0 minimum-image-ttl-duration=1h node-status-max-images=-1",
        );
        let fields = json!({
            "containerLogMaxFiles": 3, "containerLogMaxSize": "1Mi", "evictionMaxPodGracePeriod": -1,
            "evictionHard": {"pid.available": "9", "nodefs.available": "1%"}, "evictionSoft": {"pid.available": "20"},
            "evictionMinimumReclaim": {"pid.available": "2"}, "evictionPressureTransitionPeriod": "1m",
            "evictionSoftGracePeriod": {"pid.available": "5s"}, "imageGCHighThresholdPercent": 60,
            "imageGCLowThresholdPercent": 0, "imageMinimumGCAge": "1h", "nodeStatusMaxImages": -1,
            "containerLogMaxWorkers": 2,
        });
        let file = json!({"evictionSoft": {"memory.available": "1Gi"}, "containerLogMaxWorkers": 2});
        assert_eq!(review(&file, &flags), []);
        let settings = Flags::parse(&flags).0.apply_to(Settings::parse(&file).unwrap());
        assert_eq!(format!("{settings:?}"), format!("{:?}", Settings::parse(&fields).unwrap()));
        assert_eq!((settings.images.low_percent, settings.images.most_reported), (0, None));
    }

    #[test]
    fn flags_of_every_form_mean_what_their_fields_do() {
        let flags = pairs(
            "anonymous-auth=false tls_min_version=VersionTLS13 rotate-server-certificates=True read-only-port=0 v=2 \
             cluster-dns=10.0.0.1,10.0.0.2 cluster-dns=10.0.0.3 kube-reserved=cpu=1,memory=1Gi tls-cert-file=/c \
             feature-gates=EnvFiles=true reserved-memory=0:memory=1Gi,hugepages-1Gi=2Gi;1:memory=2Gi \
             manifest-url-header=a:1,b:2,a:3",
        );
        let file = json!({
            "authentication": {"anonymous": {"enabled": true}, "x509": {"clientCAFile": "/ca"}}, "readOnlyPort": 10255,
            "kubeReserved": {"pid": "9"}, "featureGates": {"ImageVolume": true}, "tlsCertFile": "/a",
            "tlsPrivateKeyFile": "/k", "logging": {"format": "json"},
        });
        let expected = json!({
            "authentication": {"anonymous": {"enabled": false}, "x509": {"clientCAFile": "/ca"}}, "readOnlyPort": 0,
            "tlsMinVersion": "VersionTLS13", "serverTLSBootstrap": true, "logging": {"format": "json", "verbosity": 2},
            "clusterDNS": ["10.0.0.1", "10.0.0.2", "10.0.0.3"], "kubeReserved": {"cpu": "1", "memory": "1Gi"},
            "featureGates": {"EnvFiles": true, "ImageVolume": true}, "tlsCertFile": "/c", "tlsPrivateKeyFile": "/k",
            "reservedMemory": [
                {"numaNode": 0, "limits": {"memory": "1Gi", "hugepages-1Gi": "2Gi"}},
                {"numaNode": 1, "limits": {"memory": "2Gi"}},
            ],
            "staticPodURLHeader": {"a": ["1", "3"], "b": ["2"]},
        });
        assert_eq!(review(&file, &flags), []);
        assert_eq!(Flags::parse(&flags).0.overlay(&file), expected);
    }

    #[test]
    fn every_flag_names_a_field() {
        for (flag, field) in FLAGS {
            assert!(kind_of(field).is_some() || field.starts_with("logging."), "{flag}");
        }
    }

    #[test]
    fn a_bad_value_is_refused_by_the_name_it_was_given_under() {
        let none = json!({});
        let cases = [
            (json!({"evictionHard": {"memory": "1Gi"}}), "", "evictionHard is not valid: \"memory\" is none of"),
            (json!({"evictionSoft": {"pid.available": "101%"}}), "", "evictionSoft is not valid: \"101%\""),
            (json!({"evictionSoft": {"pid.available": "1%"}}), "", "evictionSoftGracePeriod must have pid.available"),
            (json!({"evictionSoftGracePeriod": {"pid.available": "1"}}), "", "evictionSoftGracePeriod is not valid"),
            (json!({"evictionMinimumReclaim": {"pid.available": "-1"}}), "", "evictionMinimumReclaim is not valid"),
            (json!({"evictionMaxPodGracePeriod": 1.5}), "", "evictionMaxPodGracePeriod must be a whole number"),
            (json!({"imageGCHighThresholdPercent": 80}), "", "imageGCLowThresholdPercent is 80, and must be less"),
            (json!({"imageMaximumGCAge": "1m"}), "", "imageMaximumGCAge must be longer than imageMinimumGCAge, 2m"),
            (json!({"containerLogMaxFiles": 1}), "", "containerLogMaxFiles must be a whole number, at least 2"),
            (json!({"containerLogMaxWorkers": 0}), "", "containerLogMaxWorkers must be a whole number, at least 1"),
            (json!({"containerLogMaxSize": "10MB"}), "", "containerLogMaxSize must be a size"),
            (json!({"containerLogMonitorInterval": "2s"}), "", "containerLogMonitorInterval must be at least 3s"),
            (json!({"nodeStatusMaxImages": -2}), "", "nodeStatusMaxImages must be a whole number, at least -1"),
            (none.clone(), "eviction-hard=memory.available=1Gi", "--eviction-hard must be a list of SIGNAL<VALUE"),
            (none.clone(), "eviction-hard=disk<1Gi", "--eviction-hard is not valid: \"disk\" is none of"),
            (none.clone(), "eviction-soft=pid.available<1", "evictionSoftGracePeriod must have pid.available"),
            (none.clone(), "image-gc-high-threshold=101", "--image-gc-high-threshold must be a whole number from 0"),
            (none.clone(), "anonymous-auth=no", "--anonymous-auth must be true or false"),
            (none.clone(), "tls-cert-file=/a", "tlsCertFile and tlsPrivateKeyFile must be set together"),
            (none.clone(), "tls-cipher-suites=AES", "--tls-cipher-suites has \"AES\""),
            (none.clone(), "reserved-memory=memory=1Gi", "--reserved-memory must be a list of NODE:"),
            (none.clone(), "root-dir=data", "--root-dir must be an absolute path"),
            (none, "pod-infra-container-image=Pause", "--pod-infra-container-image must be the name of an image"),
        ];
        for (configuration, flags, start) in cases {
            let findings = review(&configuration, &pairs(flags));
            let [finding] = findings.as_slice() else { panic!("{configuration} {flags}: {findings:?}") };
            assert!(finding.severity == Severity::Error && finding.to_string().starts_with(start), "{finding}");
        }
    }
}
