//! The token and the shared certificates with which the hosts of one run join.

use anyhow::Result;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;
use kube::api::ListParams;
use nodectl_cluster::access::SYSTEM_NAMESPACE;
use nodectl_cluster::api_servers::ApiServers;
use nodectl_cluster::kubeconfig::Kubeconfig;
use nodectl_cluster::paths;
use nodectl_cluster::pki::CertificateKey;
use nodectl_cluster::stored::SHARED_FILES;
use nodectl_cluster::token::{BootstrapToken, SECRET_TYPE, TokenGrant};
use nodectl_phases::clients::api::Api;
use nodectl_phases::environment::Environment;
use nodectl_phases::runner::Step;
use nodectl_phases::{Stored, init};

use crate::documents::grant;

pub async fn admit(
    api: &Api,
    environment: &Environment,
    token: BootstrapToken,
    key: Option<CertificateKey>,
    step: &Step,
) -> Result<Kubeconfig> {
    api.apply(step, &serde_json::to_value(grant(&token).to_secret(&token, Timestamp::now()))?).await?;
    // A cluster that kubeadm made lacks them, and a worker cannot grant them to itself.
    api.create_missing(step, &ApiServers::rights()).await?;
    if let Some(key) = key {
        unshare(api, step).await?;
        let cluster = Stored::read(api, step).await?.cluster;
        init::upload_certificates(&environment.files, &cluster, &key, api, step).await?;
    }
    let own = environment.kubeconfig(paths::ADMIN_KUBECONFIG.as_ref())?;
    Ok(Kubeconfig::without_user("kubernetes", own.cluster()?.clone()))
}

/// A run that was killed has left its token too.
pub async fn revoke(api: &Api, has_shared: bool, step: &Step) -> Result<()> {
    let (namespace, tokens) = (Some(SYSTEM_NAMESPACE), ListParams::default().fields(&format!("type={SECRET_TYPE}")));
    for secret in api.list::<Secret>(step, namespace, &tokens).await? {
        let is_ours =
            |found: TokenGrant| found.token.is_some_and(|token| grant(&token).description == found.description);
        if TokenGrant::from_secret(&secret).is_ok_and(is_ours) {
            api.delete::<Secret>(step, namespace, &secret.name_any()).await?;
        }
    }
    if has_shared { unshare(api, step).await } else { Ok(()) }
}

/// A token of no other use owns the shared certificates, so that they expire.
async fn unshare(api: &Api, step: &Step) -> Result<()> {
    let namespace = Some(SYSTEM_NAMESPACE);
    let Some(shared) = api.get::<Secret>(step, namespace, SHARED_FILES).await? else { return Ok(()) };
    for name in shared.owner_references().iter().map(|owner| owner.name.as_str()).chain([SHARED_FILES]) {
        api.delete::<Secret>(step, namespace, name).await?;
    }
    Ok(())
}
