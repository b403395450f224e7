//! One PodCertificateRequest, from its key to its signer's answer.

use anyhow::{Context, Result, bail};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use futures::StreamExt;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::{ObjectReference, PodCertificateProjection, ServiceAccount};
use kube::ResourceExt;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, PostParams};
use kube::runtime::watcher;
use serde_json::{Value, json};
use tokio::task::spawn_blocking;

use super::key::Key;
use crate::api::{Api, OwnNode, WatchOptions, explain};
use crate::backoff::pause_after;
use crate::volumes::trust_bundles::certificates_in;

pub struct Requester {
    pub api: Api,
    pub node: OwnNode,
    pub minor: u64,
    pub pod: ObjectReference,
    pub account: String,
    pub wanted: PodCertificateProjection,
}

pub enum Answer {
    Issued(Issued),
    /// The condition is `Denied` or `Failed`.
    Refused {
        condition: String,
        explanation: String,
    },
}

/// The key and the chain are in PEM.
pub struct Issued {
    pub key: String,
    pub chain: String,
    pub refresh_at: Timestamp,
}

impl Requester {
    pub async fn ask(&self) -> Result<Answer> {
        let (kind, namespace) = (self.wanted.key_type.clone(), self.pod.namespace.clone().unwrap_or_default());
        let get = async |client| kube::Api::<ServiceAccount>::namespaced(client, &namespace).get(&self.account).await;
        let account = self.api.request(get).await.map_err(explain).context("cannot read the ServiceAccount")?;
        let key = spawn_blocking(move || Key::generate(&kind)).await??;
        let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(
            "certificates.k8s.io",
            version(self.minor),
            "PodCertificateRequest",
        ));
        let request: DynamicObject = serde_json::from_value(json!({
            "apiVersion": resource.api_version,
            "kind": resource.kind,
            "metadata": {
                "generateName": "req-",
                "ownerReferences": [{"apiVersion": "v1", "kind": "Pod", "name": self.pod.name, "uid": self.pod.uid}],
            },
            "spec": self.spec(&key, account.uid(), self.node.registered().await.uid())?,
        }))?;
        let requests = move |client| kube::Api::<DynamicObject>::namespaced_with(client, &namespace, &resource);
        let made =
            self.api.request(async |client| requests(client).create(&PostParams::default(), &request).await).await;
        let name = made.map_err(explain).context("cannot create a PodCertificateRequest")?.name_any();

        let options = WatchOptions {
            // A node may watch only what it says is its own.
            config: watcher::Config::default()
                .fields(&format!("metadata.name={name},spec.nodeName={}", self.node.name)),
            keep: |mut request: DynamicObject| request.data["status"].take(),
            complaint: format!("cannot watch the PodCertificateRequest {name}"),
            pause: |_, failing_for| pause_after(failing_for),
        };
        let mut changes = self.api.follow_on(options, requests);
        while let Some(status) = changes.next().await.and_then(|change| change.into_single()) {
            if let Some(answer) = answer(&status, &key)? {
                return Ok(answer);
            }
        }
        bail!("the PodCertificateRequest {name} was deleted before its signer had answered")
    }

    fn spec(&self, key: &Key, account_uid: Option<String>, node_uid: Option<String>) -> Result<Value> {
        let Self { node, pod, account, wanted, .. } = self;
        let mut spec = json!({
            "signerName": wanted.signer_name,
            "podName": pod.name,
            "podUID": pod.uid,
            "serviceAccountName": account,
            "serviceAccountUID": account_uid,
            "nodeName": node.name.as_str(),
            "nodeUID": node_uid,
            "maxExpirationSeconds": wanted.max_expiration_seconds,
        });
        if let Some(annotations) = &wanted.user_annotations {
            spec["unverifiedUserAnnotations"] = json!(annotations);
        }
        if self.minor < 36 {
            spec["pkixPublicKey"] = STANDARD.encode(key.public_der()).into();
            spec["proofOfPossession"] = STANDARD.encode(key.prove(pod.uid.as_deref().unwrap_or_default())?).into();
        } else {
            spec["stubPKCS10Request"] = STANDARD.encode(key.empty_request()?).into();
        }
        Ok(spec)
    }
}

fn version(minor: u64) -> &'static str {
    match minor {
        ..=34 => "v1alpha1",
        35 | 36 => "v1beta1",
        _ => "v1",
    }
}

fn answer(status: &Value, key: &Key) -> Result<Option<Answer>> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    for condition in status["conditions"].as_array().into_iter().flatten().filter(|it| it["status"] == "True") {
        match condition["type"].as_str() {
            Some("Issued") => {
                let chain = certificates_in(&text(&status["certificateChain"]))?.concat();
                let refresh_at = text(&status["beginRefreshAt"]).parse().context("beginRefreshAt")?;
                return Ok(Some(Answer::Issued(Issued { key: key.to_pem(), chain, refresh_at })));
            }
            Some(refusal @ ("Denied" | "Failed")) => {
                let explanation =
                    format!("reason={:?} message={:?}", text(&condition["reason"]), text(&condition["message"]));
                return Ok(Some(Answer::Refused { condition: refusal.into(), explanation }));
            }
            _ => {}
        }
    }
    Ok(None)
}
