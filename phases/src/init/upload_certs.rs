//! Stores the files that control planes share in the cluster, encrypted, for two hours.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::Secret;
use nodectl_cluster::access::SYSTEM_NAMESPACE;
use nodectl_cluster::config::ClusterConfiguration;
use nodectl_cluster::duration::Duration;
use nodectl_cluster::pki::{CertificateKey, shared_files};
use nodectl_cluster::stored::{self, SHARED_FILES};
use nodectl_cluster::token::{BootstrapToken, TokenGrant};
use nodectl_host::files::Files;

use super::Init;
use crate::clients::api::Api;
use crate::runner::Step;

pub async fn run(init: &Init, step: &Step) -> Result<()> {
    if !init.options.upload_certs {
        step.note("storing nothing, as --upload-certs was not given");
        return Ok(());
    }
    share(&init.setup.environment.files, &init.setup.plan.cluster, &init.certificate_key, init.api(step).await?, step)
        .await?;
    step.note(format!("storing {SHARED_FILES} for two hours"));
    if let Some(key) = init.shown_certificate_key().flatten() {
        step.output(format!("The certificate key is:\n{}", key.reveal()));
    }
    Ok(())
}

pub async fn share(
    files: &Files,
    cluster: &ClusterConfiguration,
    key: &CertificateKey,
    api: &Api,
    step: &Step,
) -> Result<()> {
    let mut sealed = BTreeMap::new();
    for file in shared_files(cluster) {
        // kubeadm wants every entry to be there, and passes over an empty one.
        let content = match file.is_optional && !files.exists(&file.path) {
            true => Vec::new(),
            false => key.seal(&files.require(&file.path)?)?,
        };
        sealed.insert(file.entry, ByteString(content));
    }

    // The token is good for nothing but to expire, and take the Secret that it owns with it.
    let timer = TokenGrant {
        description: "Proxy for managing TTL for the kubeadm-certs secret".into(),
        ttl: Some(Duration::hours(2)),
        usages: Vec::new(),
        groups: Vec::new(),
        ..TokenGrant::default()
    };
    let owner = api
        .apply(step, &serde_json::to_value(timer.to_secret(&BootstrapToken::generate()?, Timestamp::now()))?)
        .await?;
    api.delete::<Secret>(step, Some(SYSTEM_NAMESPACE), SHARED_FILES).await?;
    api.apply_all(step, &stored::shared_files(sealed, &owner)).await
}
