//! The configuration that `config print` offers as a start: the defaults, and kubeadm's stand-ins for the rest.

use super::documents::{UpgradeApply, UpgradeNode, UpgradePlan};
use super::{ApiEndpoint, Configuration, NodeRegistration, PullPolicy, RuntimeSocket, TokenDiscovery};
use crate::addons::kube_proxy;
use crate::fault::Fault;
use crate::token::{BootstrapToken, TokenGrant};
use crate::{node_setup, releases};

impl Configuration {
    pub fn example() -> Result<Self, Fault> {
        let mut example = Self::default();
        let token: BootstrapToken = "abcdef.0123456789abcdef".parse()?;
        let (name, cri_socket) = (Some("node".parse()?), Some(RuntimeSocket::default()));
        let address = [1, 2, 3, 4].into();

        example.init.bootstrap_tokens = vec![TokenGrant {
            token: Some(token.clone()),
            ttl: Some(TokenGrant::DEFAULT_TTL),
            ..TokenGrant::default()
        }];
        example.init.local_api_endpoint =
            ApiEndpoint { advertise_address: Some(address), bind_port: ApiEndpoint::DEFAULT_PORT };
        example.init.node_registration =
            NodeRegistration { name, cri_socket: cri_socket.clone(), ..NodeRegistration::default() };
        example.cluster.kubernetes_version = releases::newest().fallback.clone().into();
        example.kubelet = Some(node_setup::shared_configuration(&example.cluster, None));
        example.kube_proxy = Some(kube_proxy::configuration(&example.cluster, address, None));

        example.join.node_registration.cri_socket.clone_from(&cri_socket);
        example.join.discovery.tls_bootstrap_token = Some(token.clone());
        example.join.discovery.bootstrap_token = Some(TokenDiscovery {
            token: Some(token),
            api_server_endpoint: Some("kube-apiserver:6443".parse()?),
            ca_cert_hashes: Vec::new(),
            unsafe_skip_ca_verification: true,
        });
        example.reset.cri_socket = cri_socket;

        let (certificate_renewal, etcd_upgrade) = (Some(true), Some(true));
        let (image_pull_policy, image_pull_serial) = (Some(PullPolicy::IfNotPresent), Some(true));
        example.upgrade.apply = UpgradeApply {
            certificate_renewal,
            etcd_upgrade,
            image_pull_policy,
            image_pull_serial,
            ..UpgradeApply::default()
        };
        example.upgrade.node = UpgradeNode {
            certificate_renewal,
            etcd_upgrade,
            image_pull_policy,
            image_pull_serial,
            ..UpgradeNode::default()
        };
        example.upgrade.plan = UpgradePlan { etcd_upgrade, ..UpgradePlan::default() };
        Ok(example)
    }
}
