//! CertificateSigningRequests, from creation to the certificate.

use std::pin::pin;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use aws_lc_rs::digest::{SHA256, digest};
use futures::TryStreamExt;
use jiff::Timestamp;
use k8s_openapi::ByteString;
use k8s_openapi::api::certificates::v1::{
    CertificateSigningRequest, CertificateSigningRequestSpec, CertificateSigningRequestStatus,
};
use kube::api::{ObjectMeta, PostParams};
use kube::runtime::watcher::watch_object;
use kube::{Api, Client};
use nodectl_cluster::pki::{self, Certificate, Key, KeyAlgorithm, Profile, Usage};
use tokio::time::{Instant, timeout};

use crate::api::{code, explain};

/// The pause after a refusal doubles from the first to the second, since each new request stays for an hour.
const FIRST_PAUSE: Duration = Duration::from_secs(15);
const LONGEST_PAUSE: Duration = Duration::from_secs(15 * 60);

/// Asks for one certificate after another, with at most one request open.
#[derive(Default)]
pub struct Requester {
    /// The key outlives a failed attempt, so that a retry finds its request again instead of adding another.
    open: Option<(Profile, Key)>,
    refusal: Option<Refusal>,
}

pub struct Granted {
    /// The chain, as PEM.
    pub certificate: String,
    pub key: Key,
}

struct Refusal {
    why: String,
    at: Instant,
    pause: Duration,
}

impl Requester {
    /// Asks as the user of `client`, and waits for the answer for at most `limit`.
    pub async fn ask(&mut self, client: Client, profile: &Profile, limit: Duration) -> Result<Granted> {
        if let Some(refusal) = self.refusal.as_ref().filter(|refusal| refusal.at.elapsed() < refusal.pause) {
            bail!("{}", refusal.why);
        }
        let key = match &self.open {
            Some((open, key)) if open == profile => key.clone(),
            _ => Key::generate(KeyAlgorithm::EcdsaP256)?,
        };
        self.open = Some((profile.clone(), key.clone()));
        let name = format!("node-csr-{}", hex::encode(&digest(&SHA256, key.public_pem().as_bytes()).as_ref()[..16]));
        let about = || format!("the certificate signing request {name}");

        let answer = timeout(limit, answer(Api::all(client), &name, spec(profile, &key)?)).await;
        let unanswered = "it has not been approved and signed yet; see `kubectl get csr`";
        let status = answer.map_err(|_| anyhow!(unanswered)).flatten().with_context(about)?;
        self.open = None;
        let certificate = usable_certificate(status, &key).with_context(about);
        self.refusal = certificate.as_ref().err().map(|error| Refusal {
            why: format!("{error:#}"),
            at: Instant::now(),
            pause: self.refusal.as_ref().map_or(FIRST_PAUSE, |last| LONGEST_PAUSE.min(last.pause * 2)),
        });
        Ok(Granted { certificate: certificate?, key })
    }
}

fn spec(profile: &Profile, key: &Key) -> Result<CertificateSigningRequestSpec> {
    let (signer, usage) = match profile.usages.contains(&Usage::Server) {
        true => ("kubernetes.io/kubelet-serving", "server auth"),
        false => ("kubernetes.io/kube-apiserver-client-kubelet", "client auth"),
    };
    Ok(CertificateSigningRequestSpec {
        request: ByteString(pki::request(profile, key)?.into_bytes()),
        signer_name: signer.into(),
        usages: Some(vec!["digital signature".into(), usage.into()]),
        ..Default::default()
    })
}

/// Makes the request unless it is there, and returns its status once that will change no more.
async fn answer(
    requests: Api<CertificateSigningRequest>,
    name: &str,
    spec: CertificateSigningRequestSpec,
) -> Result<CertificateSigningRequestStatus> {
    let metadata = ObjectMeta { name: Some(name.into()), ..Default::default() };
    match requests.create(&PostParams::default(), &CertificateSigningRequest { metadata, spec, status: None }).await {
        Err(error) if code(&error) != Some(409) => return Err(explain(error)),
        _created_now_or_earlier => {}
    }
    let mut states = pin!(watch_object(requests, name));
    while let Some(state) = states.try_next().await? {
        let status = state.context("it was deleted")?.status.unwrap_or_default();
        if refusal(&status).is_some() || status.certificate.as_ref().is_some_and(|pem| !pem.0.is_empty()) {
            return Ok(status);
        }
    }
    bail!("its watch ended")
}

fn refusal(status: &CertificateSigningRequestStatus) -> Option<String> {
    let found = status.conditions.iter().flatten().find(|it| matches!(it.type_.as_str(), "Denied" | "Failed"))?;
    Some(format!("{}: {}", found.type_, found.message.as_deref().unwrap_or("no reason given")))
}

fn usable_certificate(status: CertificateSigningRequestStatus, key: &Key) -> Result<String> {
    if let Some(why) = refusal(&status) {
        bail!(why);
    }
    let pem = String::from_utf8(status.certificate.unwrap_or_default().0)?;
    let certificate = Certificate::from_pem(&pem)?;
    ensure!(certificate.matches(key), "its certificate is for another key");
    if let Some(lapse) = certificate.lapse(Timestamp::now()) {
        bail!("its certificate {lapse}: check this machine's clock");
    }
    Ok(pem)
}
