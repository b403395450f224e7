//! The flags that set a part of a request. Phases and commands name the ones that they take.

use std::fmt;

macro_rules! flags {
    ($($flag:ident $name:literal,)*) => {
        /// `Server` and `Target` are the arguments of `join` and `upgrade`, which are applied like flags.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Flag {
            $($flag,)*
        }

        impl Flag {
            pub(super) const ALL: &[Self] = &[$(Self::$flag,)*];

            /// As it is typed, without the dashes.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$flag => $name,)*
                }
            }
        }
    };
}

flags! {
    AllowExperimentalUpgrades "allow-experimental-upgrades",
    AllowReleaseCandidateUpgrades "allow-release-candidate-upgrades",
    AllowUnknownFields "allow-unknown-fields",
    ApiServerAdvertiseAddress "apiserver-advertise-address",
    ApiServerBindPort "apiserver-bind-port",
    ApiServerCertExtraSans "apiserver-cert-extra-sans",
    ApproveServingCertificates "approve-serving-certificates",
    AutoRenewCertificates "auto-renew-certificates",
    Bundle "bundle",
    CertDir "cert-dir",
    CertificateKey "certificate-key",
    CertificateRenewal "certificate-renewal",
    CiUrl "ci-url",
    CleanupTmpDir "cleanup-tmp-dir",
    Config "config",
    ContextLines "context-lines",
    ControlPlane "control-plane",
    ControlPlaneEndpoint "control-plane-endpoint",
    CriSocket "cri-socket",
    DiscoveryFile "discovery-file",
    DiscoveryToken "discovery-token",
    DiscoveryTokenCaCertHash "discovery-token-ca-cert-hash",
    DiscoveryTokenUnsafeSkipCaVerification "discovery-token-unsafe-skip-ca-verification",
    DryRun "dry-run",
    EtcdUpgrade "etcd-upgrade",
    FeatureGates "feature-gates",
    Force "force",
    ForceConflicts "force-conflicts",
    IgnorePreflightErrors "ignore-preflight-errors",
    ImageRepository "image-repository",
    Kubeconfig "kubeconfig",
    KubeconfigDir "kubeconfig-dir",
    KubernetesVersion "kubernetes-version",
    NetworkPolicy "network-policy",
    NodeAgent "node-agent",
    NodeName "node-name",
    Offline "offline",
    Patches "patches",
    PodNetwork "pod-network",
    PodNetworkCidr "pod-network-cidr",
    PodNetworkPaths "pod-network-paths",
    PrintConfig "print-config",
    PrintManifest "print-manifest",
    ReleaseUrl "release-url",
    Server "server",
    ServiceCidr "service-cidr",
    ServiceDnsDomain "service-dns-domain",
    SkipCertificateKeyPrint "skip-certificate-key-print",
    SkipPhases "skip-phases",
    SkipTokenPrint "skip-token-print",
    SnapshotInterval "snapshot-interval",
    SnapshotsKept "snapshots-kept",
    Target "target",
    TlsBootstrapToken "tls-bootstrap-token",
    Token "token",
    TokenTtl "token-ttl",
    UploadCerts "upload-certs",
    VirtualAddress "virtual-address",
    Yes "yes",
}

/// As a message names it.
impl fmt::Display for Flag {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Server => formatter.write_str("the API server"),
            Self::Target => formatter.write_str("the version"),
            flag => write!(formatter, "--{}", flag.name()),
        }
    }
}
