//! A `podCertificate` source: a key that never leaves the node, and a certificate for it from the pod's signer.

mod key;
mod request;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::PodCertificateProjection;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use self::request::{Answer, Issued, Requester};
use super::Volumes;
use crate::api::Events;
use crate::backoff::Backoff;
use crate::pod::Pod;
use crate::waiting::changed;

/// A signer may name a time that has passed, or its clock may be behind ours.
const SHORTEST_USE: Duration = Duration::from_secs(60);
const OVERDUE: Duration = Duration::from_secs(600);
/// Each try makes a key, which can take seconds.
const SHORTEST_PAUSE: Duration = Duration::from_secs(5);

/// Keeps one certificate fresh, until it is dropped.
pub struct PodCertificate {
    /// Or why there is none.
    current: watch::Receiver<Result<Arc<Issued>, String>>,
    _renewal: AbortOnDropHandle<()>,
}

impl PodCertificate {
    pub fn start(volumes: &Volumes, pod: &Pod, wanted: &PodCertificateProjection) -> Self {
        let (results, current) = watch::channel(Err("credential bundle is not issued yet".into()));
        let requester = Requester {
            api: volumes.api.clone(),
            node: volumes.node.clone(),
            minor: volumes.machine.features.minor,
            pod: pod.reference(),
            account: pod.spec.service_account_name.clone().unwrap_or_else(|| "default".into()),
            wanted: wanted.clone(),
        };
        Self {
            current,
            _renewal: AbortOnDropHandle::new(tokio::spawn(renew(requester, volumes.events.clone(), results))),
        }
    }

    /// The text of each, by its path.
    pub fn files(&mut self, wanted: &PodCertificateProjection) -> Result<Vec<(String, String)>> {
        let issued = self.current.borrow_and_update().clone().map_err(|why| anyhow!(why))?;
        let Issued { key, chain, .. } = &*issued;
        let files = [
            (&wanted.key_path, key.clone()),
            (&wanted.certificate_chain_path, chain.clone()),
            (&wanted.credential_bundle_path, format!("{key}{chain}")),
        ];
        Ok(files
            .into_iter()
            .filter_map(|(path, text)| Some((path.clone().filter(|it| !it.is_empty())?, text)))
            .collect())
    }

    pub async fn changed(&mut self) {
        changed(&mut self.current).await;
    }
}

/// Ends when the signer says no, which is final.
async fn renew(requester: Requester, events: Events, results: watch::Sender<Result<Arc<Issued>, String>>) {
    let warn = |reason, message: &str| events.warning(requester.pod.clone(), reason, message);
    loop {
        let mut asking = Box::pin(until_answered(&requester, &results));
        let answer = match timeout(OVERDUE, &mut asking).await {
            Ok(answer) => answer,
            Err(_) => {
                results
                    .borrow()
                    .iter()
                    .for_each(|_| warn("CertificateOverdueForRefresh", "PodCertificate refresh overdue"));
                asking.await
            }
        };
        match answer {
            Answer::Issued(issued) => {
                let usable = issued.refresh_at.duration_since(Timestamp::now()).try_into().unwrap_or_default();
                drop(results.send_replace(Ok(Arc::new(issued))));
                sleep(SHORTEST_USE.max(usable)).await;
            }
            Answer::Refused { condition, explanation } => {
                let message =
                    format!("PodCertificateRequest was permanently {}: {explanation}", condition.to_lowercase());
                events.warning(requester.pod.clone(), &condition, &message);
                return explain_absence(&results, message);
            }
        }
    }
}

/// A certificate that the pod has stays, so that the rest of its volume is still kept up to date.
fn explain_absence(results: &watch::Sender<Result<Arc<Issued>, String>>, explanation: String) {
    results.send_if_modified(|known| known.as_mut().map_err(|why| *why = explanation).is_err());
}

async fn until_answered(requester: &Requester, results: &watch::Sender<Result<Arc<Issued>, String>>) -> Answer {
    let mut backoff = Backoff::new("cannot get a pod's certificate");
    loop {
        match requester.ask().await {
            Ok(answer) => return answer,
            Err(error) => {
                explain_absence(results, format!("{error:#}"));
                sleep(backoff.failed(&error).max(SHORTEST_PAUSE)).await;
            }
        }
    }
}
