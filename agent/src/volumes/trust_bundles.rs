//! The cluster's ClusterTrustBundles. They are watched from the moment that a pod first needs one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use futures::StreamExt;
use k8s_openapi::api::core::v1::ClusterTrustBundleProjection;
use kube::ResourceExt;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, ListParams};
use kube::core::{Selector, SelectorExt};
use pem::{EncodeConfig, LineEnding, Pem};
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

use crate::api::{Api, Change, WatchOptions, code, explain};
use crate::backoff::{Backoff, pause_after};

/// The newest first.
const VERSIONS: [&str; 3] = ["v1", "v1beta1", "v1alpha1"];

/// By name. Or why they are not known.
pub type Known = Result<BTreeMap<String, Bundle>, String>;

pub struct Bundle {
    signer: String,
    labels: BTreeMap<String, String>,
    anchors: String,
}

#[derive(Default)]
pub struct TrustBundles(OnceLock<(watch::Receiver<Known>, AbortOnDropHandle<()>)>);

impl TrustBundles {
    pub fn subscribe(&self, api: &Api) -> watch::Receiver<Known> {
        let start = || {
            let (known, receiver) = watch::channel(Err("the ClusterTrustBundles have not been listed yet".into()));
            (receiver, AbortOnDropHandle::new(tokio::spawn(follow(api.clone(), known))))
        };
        self.0.get_or_init(start).0.clone()
    }
}

/// The certificates in PEM, each once, and with nothing between them.
pub fn select(known: &Known, wanted: &ClusterTrustBundleProjection) -> Result<String> {
    let all = known.as_ref().map_err(|why| anyhow::anyhow!("{why}"))?;
    let selector = wanted.label_selector.clone().map(Selector::try_from).transpose()?;
    let is_chosen = |(name, bundle): &(&String, &Bundle)| match &wanted.name {
        Some(wanted) => *name == wanted,
        None => {
            wanted.signer_name.as_ref() == Some(&bundle.signer)
                && selector.as_ref().is_some_and(|it| it.matches(&bundle.labels))
        }
    };
    let chosen: Vec<_> = all.iter().filter(is_chosen).collect();
    let is_enough = !chosen.is_empty() || wanted.optional == Some(true);
    match &wanted.name {
        Some(name) => ensure!(is_enough, "while getting ClusterTrustBundle: {name:?} not found"),
        None => ensure!(is_enough, "combination of signerName and labelSelector matched zero ClusterTrustBundles"),
    }
    let mut certificates = BTreeSet::new();
    for (name, bundle) in chosen {
        certificates.extend(certificates_in(&bundle.anchors).with_context(|| format!("ClusterTrustBundle {name}"))?);
    }
    Ok(certificates.into_iter().collect())
}

/// Each as a PEM block with no headers.
pub fn certificates_in(text: &str) -> Result<Vec<String>> {
    let blocks = pem::parse_many(text)?.into_iter().filter(|block| block.tag() == "CERTIFICATE");
    let layout = EncodeConfig::new().set_line_ending(LineEnding::LF);
    Ok(blocks.map(|block| pem::encode_config(&Pem::new("CERTIFICATE", block.into_contents()), layout)).collect())
}

async fn follow(api: Api, known: watch::Sender<Known>) {
    let find =
        || async { served_version(&api).await.inspect_err(|why| drop(known.send_replace(Err(format!("{why:#}"))))) };
    let resource = Backoff::new("cannot watch ClusterTrustBundles").until(find).await;
    let options = WatchOptions {
        config: Default::default(),
        keep: |object: DynamicObject| {
            let [signer, anchors] =
                ["signerName", "trustBundle"].map(|it| object.data["spec"][it].as_str().unwrap_or_default().into());
            (object.name_any(), Bundle { signer, anchors, labels: object.labels().clone() })
        },
        complaint: "cannot watch ClusterTrustBundles".into(),
        pause: |_, failing_for| pause_after(failing_for),
    };
    let mut changes = api.follow_on(options, move |client| kube::Api::all_with(client, &resource));
    while let Some(change) = changes.next().await {
        known.send_modify(|known| match (change, known) {
            (Change::Listed(bundles), known) => *known = Ok(bundles.into_iter().collect()),
            (Change::Applied(bundle), Ok(all)) => all.extend([bundle]),
            (Change::Deleted((name, _)), Ok(all)) => drop(all.remove(&name)),
            (_, Err(_)) => {}
        });
    }
}

async fn served_version(api: &Api) -> Result<ApiResource> {
    for version in VERSIONS {
        let resource =
            ApiResource::from_gvk(&GroupVersionKind::gvk("certificates.k8s.io", version, "ClusterTrustBundle"));
        let one = ListParams::default().limit(1);
        match api.request(async |client| kube::Api::<DynamicObject>::all_with(client, &resource).list(&one).await).await
        {
            Ok(_) => return Ok(resource),
            Err(error) if code(&error) == Some(404) => {}
            Err(error) => return Err(explain(error)),
        }
    }
    anyhow::bail!("the API server does not serve ClusterTrustBundles")
}
