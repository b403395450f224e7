//! One CertificateSigningRequest, from creation to the certificate.

use std::pin::pin;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use aws_lc_rs::digest::{SHA256, digest};
use futures::TryStreamExt;
use k8s_openapi::ByteString;
use k8s_openapi::api::certificates::v1::{CertificateSigningRequest, CertificateSigningRequestSpec};
use kube::api::{ObjectMeta, PostParams};
use kube::runtime::watcher::watch_object;
use kube::{Api, Client};
use nodectl_cluster::names::NodeName;
use nodectl_cluster::pki::{self, Certificate, Key, Profile};
use tokio::time::timeout;

use crate::api::{code, explain};

const SIGNER: &str = "kubernetes.io/kube-apiserver-client-kubelet";
/// After this the caller reads its kubeconfigs again, logs the wait, and comes back for the same request.
const ATTEMPT: Duration = Duration::from_secs(30);

/// A client certificate for `key`, as PEM.
pub async fn certificate(client: Client, node: &NodeName, key: &Key) -> Result<String> {
    let name = format!("node-csr-{}", hex::encode(&digest(&SHA256, key.public_pem().as_bytes()).as_ref()[..16]));
    let request = CertificateSigningRequest {
        metadata: ObjectMeta { name: Some(name.clone()), ..Default::default() },
        spec: CertificateSigningRequestSpec {
            request: ByteString(pki::request(&Profile::node_client(node), key)?.into_bytes()),
            signer_name: SIGNER.into(),
            usages: Some(vec!["digital signature".into(), "client auth".into()]),
            ..Default::default()
        },
        status: None,
    };
    let requests = Api::all(client);
    let issued = async {
        match requests.create(&PostParams::default(), &request).await {
            Err(error) if code(&error) != Some(409) => return Err(explain(error)),
            _created_now_or_earlier => {}
        }
        let mut states = pin!(watch_object(requests.clone(), &name));
        while let Some(state) = states.try_next().await? {
            if let Some(pem) = outcome(state.context("it was deleted")?)? {
                ensure!(Certificate::from_pem(&pem)?.matches(key), "its certificate is for another key");
                return Ok(pem);
            }
        }
        bail!("its watch ended")
    };
    let issued = timeout(ATTEMPT, issued).await.context("it has not been approved and signed yet").flatten();
    issued.with_context(|| format!("the certificate signing request {name}"))
}

fn outcome(request: CertificateSigningRequest) -> Result<Option<String>> {
    let status = request.status.unwrap_or_default();
    for condition in status.conditions.into_iter().flatten() {
        if matches!(condition.type_.as_str(), "Denied" | "Failed") {
            bail!(
                "{}: {}; delete it to have the node ask again",
                condition.type_,
                condition.message.unwrap_or_default()
            );
        }
    }
    Ok(status.certificate.filter(|pem| !pem.0.is_empty()).map(|pem| String::from_utf8(pem.0)).transpose()?)
}
