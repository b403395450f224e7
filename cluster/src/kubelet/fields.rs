//! Every field of a v1beta1 KubeletConfiguration: what it holds, and what the agent makes of it.

use serde_json::Value;

use self::Kind::{Choice, Duration, Flag, Integer, List, Map, Number, Quantities, Text};
use self::Support::{Honoured, Ignored, Moot};
use crate::duration;
use crate::quantity::Quantity;

#[derive(Clone, Copy)]
pub enum Kind {
    Flag,
    Text,
    Number,
    Integer(i64, i64),
    Duration,
    Choice(&'static [&'static str]),
    List,
    Map,
    Quantities,
}

/// The strings are the values, as JSON, that describe what the agent does anyway. An empty or zero value always does.
#[derive(Clone, Copy)]
pub enum Support {
    Honoured,
    /// It has nothing to act on. `docs/agent-configuration.md` says why.
    Moot,
    Ignored(&'static [&'static str]),
}

/// Its value is never quoted in a message.
pub const SECRET: &str = "staticPodURLHeader";
const COUNT: Kind = Integer(0, i64::MAX);
const SIGNED: Kind = Integer(-1, i64::MAX);
const PORT: Kind = Integer(0, 65535);
const PERCENT: Kind = Integer(0, 100);
const NO: Support = Ignored(&[]);

/// A dotted name is a field within an object.
pub const FIELDS: &[(&str, Kind, Support)] = &[
    ("address", Text, Honoured),
    ("allowedUnsafeSysctls", List, Honoured),
    ("apiVersion", Choice(&["kubelet.config.k8s.io/v1beta1"]), Honoured),
    ("authentication.anonymous.enabled", Flag, Honoured),
    ("authentication.webhook.cacheTTL", Duration, Honoured),
    ("authentication.webhook.enabled", Flag, Honoured),
    ("authentication.x509.clientCAFile", Text, Honoured),
    ("authorization.mode", Choice(&["Webhook", "AlwaysAllow"]), Honoured),
    ("authorization.webhook.cacheAuthorizedTTL", Duration, Honoured),
    ("authorization.webhook.cacheUnauthorizedTTL", Duration, Honoured),
    ("cgroupDriver", Choice(&["systemd", "cgroupfs"]), Honoured),
    ("cgroupRoot", Text, Honoured),
    ("cgroupsPerQOS", Flag, Honoured),
    ("clusterDNS", List, Honoured),
    ("clusterDomain", Text, Honoured),
    ("configMapAndSecretChangeDetectionStrategy", Choice(&["Get", "Cache", "Watch"]), Honoured),
    ("containerLogMaxFiles", Integer(2, i64::MAX), Honoured),
    ("containerLogMaxSize", Text, Honoured),
    ("containerLogMaxWorkers", Integer(1, i64::MAX), Honoured),
    ("containerLogMonitorInterval", Duration, Honoured),
    ("containerRuntimeEndpoint", Text, Honoured),
    ("contentType", Text, Moot),
    ("cpuCFSQuota", Flag, Honoured),
    ("cpuCFSQuotaPeriod", Duration, Ignored(&["\"100ms\""])),
    ("cpuManagerPolicy", Choice(&["none", "static"]), Honoured),
    ("cpuManagerPolicyOptions", Map, Honoured),
    ("cpuManagerReconcilePeriod", Duration, Moot),
    ("crashLoopBackOff.maxContainerRestartPeriod", Duration, Honoured),
    ("enableContentionProfiling", Flag, Moot),
    ("enableControllerAttachDetach", Flag, Moot),
    ("enableDebugFlagsHandler", Flag, Moot),
    ("enableDebuggingHandlers", Flag, Honoured),
    ("enableProfilingHandler", Flag, Moot),
    ("enableServer", Flag, Honoured),
    ("enableSystemLogHandler", Flag, Honoured),
    ("enableSystemLogQuery", Flag, Honoured),
    ("enforceNodeAllocatable", List, Honoured),
    ("eventBurst", COUNT, Honoured),
    ("eventRecordQPS", COUNT, Honoured),
    ("evictionHard", Map, Honoured),
    ("evictionMaxPodGracePeriod", Integer(i32::MIN as i64, i32::MAX as i64), Honoured),
    ("evictionMinimumReclaim", Map, Honoured),
    ("evictionPressureTransitionPeriod", Duration, Honoured),
    ("evictionSoft", Map, Honoured),
    ("evictionSoftGracePeriod", Map, Honoured),
    ("failCgroupV1", Flag, Honoured),
    ("failSwapOn", Flag, Honoured),
    ("featureGates", Map, Honoured),
    ("fileCheckFrequency", Duration, Honoured),
    ("hairpinMode", Choice(&["promiscuous-bridge", "hairpin-veth", "none"]), Moot),
    ("healthzBindAddress", Text, Honoured),
    ("healthzPort", PORT, Honoured),
    ("httpCheckFrequency", Duration, Honoured),
    ("imageGCHighThresholdPercent", PERCENT, Honoured),
    ("imageGCLowThresholdPercent", PERCENT, Honoured),
    ("imageMaximumGCAge", Duration, Honoured),
    ("imageMinimumGCAge", Duration, Honoured),
    ("imagePullCredentialsVerificationPolicy", Text, Honoured),
    ("imageServiceEndpoint", Text, Honoured),
    ("iptablesDropBit", COUNT, Moot),
    ("iptablesMasqueradeBit", COUNT, Moot),
    ("kernelMemcgNotification", Flag, Honoured),
    ("kind", Choice(&["KubeletConfiguration"]), Honoured),
    ("kubeAPIBurst", COUNT, Honoured),
    ("kubeAPIQPS", COUNT, Honoured),
    ("kubeReserved", Quantities, Honoured),
    ("kubeReservedCgroup", Text, Honoured),
    ("kubeletCgroups", Text, Honoured),
    ("localStorageCapacityIsolation", Flag, Honoured),
    ("logging", Map, Honoured),
    ("makeIPTablesUtilChains", Flag, Honoured),
    ("maxOpenFiles", COUNT, Honoured),
    ("maxParallelImagePulls", Integer(1, i32::MAX as i64), Honoured),
    ("maxPods", Integer(0, i32::MAX as i64), Honoured),
    ("memoryManagerPolicy", Choice(&["None", "Static"]), Honoured),
    ("memorySwap.swapBehavior", Choice(&["NoSwap", "LimitedSwap"]), Honoured),
    ("memoryThrottlingFactor", Number, NO),
    ("mergeDefaultEvictionSettings", Flag, Honoured),
    ("nodeLeaseDurationSeconds", Integer(0, i32::MAX as i64), Honoured),
    ("nodeStatusMaxImages", SIGNED, Honoured),
    ("nodeStatusReportFrequency", Duration, Honoured),
    ("nodeStatusUpdateFrequency", Duration, Honoured),
    ("oomScoreAdj", Integer(-1000, 1000), Honoured),
    ("podCIDR", Text, Moot),
    ("podLogsDir", Text, Honoured),
    ("podPidsLimit", SIGNED, Honoured),
    ("podsPerCore", COUNT, Honoured),
    ("port", PORT, Honoured),
    ("preloadedImagesVerificationAllowlist", List, Honoured),
    ("protectKernelDefaults", Flag, Honoured),
    ("providerID", Text, Honoured),
    ("qosReserved", Map, NO),
    ("readOnlyPort", PORT, Honoured),
    ("registerNode", Flag, Honoured),
    ("registerWithTaints", List, Honoured),
    ("registryBurst", COUNT, Honoured),
    ("registryPullQPS", COUNT, Honoured),
    ("reservedMemory", List, Honoured),
    ("reservedSystemCPUs", Text, Honoured),
    ("resolvConf", Text, Honoured),
    ("rotateCertificates", Flag, Honoured),
    ("runOnce", Flag, Ignored(&["false"])),
    ("runtimeRequestTimeout", Duration, Honoured),
    ("seccompDefault", Flag, Honoured),
    ("serializeImagePulls", Flag, Honoured),
    ("serverTLSBootstrap", Flag, Honoured),
    ("showHiddenMetricsForVersion", Text, Moot),
    ("shutdownGracePeriod", Duration, Honoured),
    ("shutdownGracePeriodByPodPriority", List, Honoured),
    ("shutdownGracePeriodCriticalPods", Duration, Honoured),
    ("singleProcessOOMKill", Flag, Honoured),
    ("staticPodPath", Text, Honoured),
    ("staticPodURL", Text, Honoured),
    ("staticPodURLHeader", Map, Honoured),
    ("streamingConnectionIdleTimeout", Duration, Moot),
    ("syncFrequency", Duration, Honoured),
    ("systemCgroups", Text, Honoured),
    ("systemReserved", Quantities, Honoured),
    ("systemReservedCgroup", Text, Honoured),
    ("tlsCertFile", Text, Honoured),
    ("tlsCipherSuites", List, Honoured),
    ("tlsCurvePreferences", List, Honoured),
    ("tlsMinVersion", Choice(&["VersionTLS10", "VersionTLS11", "VersionTLS12", "VersionTLS13"]), Honoured),
    ("tlsPrivateKeyFile", Text, Honoured),
    ("topologyManagerPolicy", Choice(&["none", "best-effort", "restricted", "single-numa-node"]), Honoured),
    ("topologyManagerPolicyOptions", Map, Honoured),
    ("topologyManagerScope", Choice(&["container", "pod"]), Honoured),
    ("tracing", Map, NO),
    ("userNamespaces.idsPerPod", COUNT, Honoured),
    ("volumePluginDir", Text, Moot),
    ("volumeStatsAggPeriod", Duration, Honoured),
];

pub fn kind_of(path: &str) -> Option<Kind> {
    FIELDS.iter().find(|(name, ..)| *name == path).map(|&(_, kind, _)| kind)
}

impl Kind {
    /// What the value should have been, if it is not of this kind.
    pub fn expectation(self, value: &Value) -> Option<String> {
        let text = value.as_str();
        let quantity = |value: &Value| value.as_str().is_some_and(|text| text.parse::<Quantity>().is_ok());
        let (fits, expected) = match self {
            Flag => (value.is_boolean(), "true or false".into()),
            Text => (value.is_string(), "a string".into()),
            Number => (value.is_number(), "a number".into()),
            Integer(least, most) => (
                value.as_i64().is_some_and(|number| (least..=most).contains(&number)),
                match most {
                    i64::MAX => format!("a whole number, at least {least}"),
                    _ => format!("a whole number from {least} to {most}"),
                },
            ),
            Duration => (
                text.is_some_and(|text| text.parse::<duration::Duration>().is_ok()),
                "a duration such as 30s or 1h15m".into(),
            ),
            Choice(choices) => {
                (text.is_some_and(|text| text.is_empty() || choices.contains(&text)), choices.join(" or "))
            }
            List => (value.is_array(), "a list".into()),
            Map => (value.is_object(), "a map".into()),
            Quantities => (
                value.as_object().is_some_and(|map| map.values().all(quantity)),
                "a map of quantities in strings, such as {cpu: 100m, memory: 1Gi}".into(),
            ),
        };
        (!fits).then_some(expected)
    }
}

/// Whether the value asks for nothing. kubeadm writes many such: `0s`, `{}`, `{infoBufferSize: "0"}`.
pub fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(_) => false,
        Value::Number(number) => number.as_i64() == Some(0),
        Value::String(text) => matches!(text.as_str(), "" | "0" | "0s" | "0%"),
        Value::Array(items) => items.is_empty(),
        Value::Object(map) => map.values().all(is_blank),
    }
}
