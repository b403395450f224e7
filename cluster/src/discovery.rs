//! How a joining node comes to trust a cluster: `cluster-info`, its signature by a token, and the pin of its CA.

use std::collections::BTreeMap;

use aws_lc_rs::hmac;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};

use crate::fault::Fault;
use crate::kubeconfig::{Cluster, Kubeconfig};
use crate::names::Endpoint;
use crate::pki::{Certificate, CertificateKey, Pin};
use crate::token::BootstrapToken;

pub const NAMESPACE: &str = "kube-public";
pub const CLUSTER_INFO: &str = "cluster-info";
const KUBECONFIG: &str = "kubeconfig";

/// The ConfigMap that anyone may read. The controller-manager signs it with each token.
pub fn cluster_info(cluster: Cluster) -> Result<Value, Fault> {
    Ok(json!({
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": CLUSTER_INFO, "namespace": NAMESPACE},
        "data": {KUBECONFIG: Kubeconfig::without_user("", cluster).to_yaml()?},
    }))
}

/// The data of `cluster-info`.
#[derive(Debug)]
pub struct ClusterInfo(pub BTreeMap<String, String>);

impl ClusterInfo {
    /// The cluster that it describes, on nobody's word.
    pub fn cluster(&self) -> Result<Cluster, Fault> {
        let text = self.0.get(KUBECONFIG).ok_or_else(|| Fault::new("cluster-info holds no kubeconfig"))?;
        Kubeconfig::parse(text.as_bytes()).map_err(|fault| fault.about(CLUSTER_INFO))?.cluster().cloned()
    }

    /// The cluster that it describes, or nothing while `token` has not signed it.
    pub fn signed_by(&self, token: &BootstrapToken) -> Result<Option<Cluster>, Fault> {
        let Some(signature) = self.0.get(&format!("jws-kubeconfig-{}", token.id())) else { return Ok(None) };
        if !verifies(signature, self.0.get(KUBECONFIG).map_or("", String::as_str), token) {
            let message = format!("the secret of token {} is not the one with which the cluster signed", token.id());
            return Err(Fault::new(message).help(NEW_JOIN_COMMAND));
        }
        self.cluster().map(Some)
    }
}

pub const NEW_JOIN_COMMAND: &str = "run `nodectl token create --print-join-command` on a control plane, and use that";

/// A detached JWS: `header..signature`. Whatever the header claims, only HS256 is tried.
fn verifies(jws: &str, content: &str, token: &BootstrapToken) -> bool {
    let Some((header, signature)) = jws.split_once("..") else { return false };
    let signed = format!("{header}.{}", URL_SAFE_NO_PAD.encode(content));
    let key = hmac::Key::new(hmac::HMAC_SHA256, token.secret().as_bytes());
    URL_SAFE_NO_PAD.decode(signature).is_ok_and(|signature| hmac::verify(&key, signed.as_bytes(), &signature).is_ok())
}

/// Those of `authorities` that are pinned. One that is not must not come along: anyone with the token could add it.
pub fn pinned(authorities: &[Certificate], pins: &[Pin]) -> Result<Vec<Certificate>, Fault> {
    let matching: Vec<_> = authorities.iter().filter(|authority| pins.contains(&authority.pin())).cloned().collect();
    if matching.is_empty() {
        let found: Vec<_> = authorities.iter().map(|authority| format!("its CA is {}", authority.pin())).collect();
        let fault = Fault::new("the cluster's CA does not match --discovery-token-ca-cert-hash").evidence(found);
        return Err(fault.help(format!("this may be another cluster; {NEW_JOIN_COMMAND}")));
    }
    Ok(matching)
}

/// The command that joins a node.
#[derive(Clone, Debug)]
pub struct JoinCommand {
    pub server: Endpoint,
    /// Left out when it is not to be shown.
    pub token: Option<BootstrapToken>,
    pub pins: Vec<Pin>,
}

impl JoinCommand {
    pub fn worker(&self) -> String {
        let token = self.token.as_ref().map_or(WITHHELD.into(), BootstrapToken::reveal);
        let pins: String = self.pins.iter().map(|pin| format!(" --discovery-token-ca-cert-hash {pin}")).collect();
        format!("nodectl join {} --token {token}{pins}", self.server)
    }

    /// `key` is `Some(None)` where there is one that is not to be shown.
    pub fn control_plane(&self, key: Option<Option<&CertificateKey>>) -> String {
        let key = key.map(|key| format!(" --certificate-key {}", key.map_or(WITHHELD.into(), CertificateKey::reveal)));
        format!("{} --control-plane{}", self.worker(), key.unwrap_or_default())
    }
}

const WITHHELD: &str = "<value withheld>";

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "clusters: [{cluster: {server: 'https://a'}}]";
    /// Made by `openssl dgst -sha256 -hmac 0123456789abcdef`.
    const SIGNATURE: &str = "eyJhbGciOiJIUzI1NiIsImtpZCI6ImFiY2RlZiJ9..g-CFhmn20KwF2RmGmZBD2IYZ5abcMvA0s9V_h1eypU4";

    fn check(text: &str, signature: &str, token: &str) -> Result<Option<Cluster>, Fault> {
        let data = [("kubeconfig".into(), text.into()), ("jws-kubeconfig-abcdef".into(), signature.into())];
        ClusterInfo(data.into()).signed_by(&token.parse().unwrap())
    }

    #[test]
    fn a_signature_holds_for_one_secret_and_one_text() {
        assert_eq!(check(TEXT, SIGNATURE, "abcdef.0123456789abcdef").unwrap().unwrap().server, "https://a");
        assert!(check(TEXT, SIGNATURE, "abcdef.0123456789abcde0").is_err());
        assert!(check(&TEXT.replace("//a", "//b"), SIGNATURE, "abcdef.0123456789abcdef").is_err());
        assert!(check(TEXT, "eyJhbGciOiJub25lIn0..", "abcdef.0123456789abcdef").is_err());
    }

    #[test]
    fn another_token_has_yet_to_sign() {
        assert_eq!(check(TEXT, SIGNATURE, "ghijkl.0123456789abcdef"), Ok(None));
    }
}
