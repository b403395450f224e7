//! The bootstrap tokens of a running cluster.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Secret;
use kube::api::ListParams;
use nodectl_cluster::access::SYSTEM_NAMESPACE;
use nodectl_cluster::config::Timeouts;
use nodectl_cluster::discovery::JoinCommand;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::kubeconfig::Kubeconfig;
use nodectl_cluster::names::Endpoint;
use nodectl_cluster::paths;
use nodectl_cluster::pki::Certificate;
use nodectl_cluster::token::{BootstrapToken, SECRET_TYPE, TokenGrant, secret_name};
use nodectl_host::pki::trusted_by;

use crate::clients::api::Api;
use crate::environment::Environment;
use crate::request::Options;
use crate::runner::Step;

pub struct Tokens {
    api: Api,
    kubeconfig: Kubeconfig,
}

impl Tokens {
    pub async fn connect(options: &Options, timeouts: &Timeouts) -> Result<Self> {
        let environment = Environment::new(options);
        let kubeconfig = environment.kubeconfig(&operators_kubeconfig(&environment, options))?;
        Ok(Self { api: environment.api(&kubeconfig, timeouts.kubernetes_api_call).await?, kubeconfig })
    }

    pub async fn create(&self, grant: &TokenGrant, step: &Step) -> Result<BootstrapToken> {
        let token = grant.token.clone().map_or_else(BootstrapToken::generate, Ok)?;
        if self.api.get::<Secret>(step, Some(SYSTEM_NAMESPACE), &secret_name(token.id())?).await?.is_some() {
            let fault = Fault::new(format!("the cluster already has a token with the id {}", token.id()));
            return Err(fault.help(format!("`nodectl token delete {}` removes it", token.id())).into());
        }
        self.api.apply(step, &serde_json::to_value(grant.to_secret(&token, Timestamp::now()))?).await?;
        Ok(token)
    }

    pub async fn list(&self, step: &Step) -> Result<Vec<TokenGrant>> {
        let tokens = ListParams::default().fields(&format!("type={SECRET_TYPE}"));
        let read = |secret: Secret| {
            let name = secret.metadata.name.as_deref().unwrap_or_default();
            TokenGrant::from_secret(&secret).map_err(|fault| step.warn(fault.about(name))).ok()
        };
        Ok(self.api.list(step, Some(SYSTEM_NAMESPACE), &tokens).await?.into_iter().filter_map(read).collect())
    }

    /// Takes the name from [`secret_name`].
    pub async fn delete(&self, secret: &str, step: &Step) -> Result<()> {
        ensure!(self.api.delete::<Secret>(step, Some(SYSTEM_NAMESPACE), secret).await?, "the cluster has no {secret}");
        Ok(())
    }

    pub fn join_command(&self, token: BootstrapToken) -> Result<JoinCommand> {
        join_command(&self.kubeconfig, Some(token))
    }
}

/// The one that was named; or else the first there is of `$KUBECONFIG`, `~/.kube/config` and `admin.conf`.
pub fn operators_kubeconfig(environment: &Environment, options: &Options) -> PathBuf {
    let listed = std::env::var_os("KUBECONFIG").unwrap_or_default();
    let mut usual = std::env::split_paths(&listed).chain(std::env::home_dir().map(|home| home.join(".kube/config")));
    let found = || usual.find(|path| environment.files.resolve(path).is_file());
    options.kubeconfig.clone().or_else(found).unwrap_or_else(|| paths::ADMIN_KUBECONFIG.into())
}

/// The command that joins the cluster of `kubeconfig`.
pub(crate) fn join_command(kubeconfig: &Kubeconfig, token: Option<BootstrapToken>) -> Result<JoinCommand> {
    let cluster = kubeconfig.cluster()?;
    let server = cluster.server.trim_start_matches("https://").trim_end_matches('/').parse::<Endpoint>()?;
    Ok(JoinCommand {
        server: server.or_port(443),
        token,
        pins: trusted_by(cluster)?.iter().map(Certificate::pin).collect(),
    })
}
