//! `cluster kubeconfig`: an administrator's, from the first control plane that answers.

use anyhow::Result;
use nodectl_cluster::config::HostRole;
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::kubeconfig::Kubeconfig;
use nodectl_cluster::manifests::{Component, Manifest};
use nodectl_cluster::names::Endpoint;
use nodectl_cluster::paths::ADMIN_KUBECONFIG;

use crate::Fleet;
use crate::remote::Remote;

impl Fleet {
    pub async fn kubeconfig(&self) -> Result<String> {
        let (mut faults, mut silent) = (Faults::default(), Vec::new());
        for index in self.wanted.of_role(HostRole::ControlPlane) {
            let (remote, host) = (&self.listed[index], &self.wanted.hosts[index]);
            match remote.doing("read the administrator's kubeconfig", remote.read(ADMIN_KUBECONFIG)).await {
                Ok(Some(text)) => {
                    faults.0.into_iter().for_each(|fault| self.step.warn(fault));
                    return avoiding(&silent, text, remote).await;
                }
                Ok(None) => {
                    let fault = Fault::new(format!("it has no {ADMIN_KUBECONFIG}"));
                    faults.push(remote.named(fault.help("`nodectl cluster apply` makes it a control plane")));
                }
                Err(found) => {
                    silent.extend(
                        host.address.map(|address| address.to_string()).into_iter().chain([host.ssh.host.clone()]),
                    );
                    faults.extend(found.0);
                }
            }
        }
        Err(faults.into())
    }
}

/// Only nodes fail over by themselves. So where the endpoint is one of the `silent` hosts, this one takes its place.
async fn avoiding(silent: &[String], text: String, remote: &Remote) -> Result<String> {
    let mut kubeconfig = Kubeconfig::parse(text.as_bytes()).map_err(|fault| remote.named(fault))?;
    let endpoint = kubeconfig.cluster()?.server.trim_start_matches("https://").parse::<Endpoint>();
    if !endpoint.is_ok_and(|endpoint| silent.contains(&endpoint.host.to_string())) {
        return Ok(text);
    }
    let manifest = remote.read(&Component::ApiServer.manifest_path()).await?.unwrap_or_default();
    if let Some((own, cluster)) = Manifest::parse(manifest.as_bytes())?.api_endpoint().zip(kubeconfig.cluster_mut()) {
        remote.step.notice(format!("{} is down, so this kubeconfig names {own}", cluster.server));
        cluster.server = Endpoint::from(own).url();
    }
    Ok(kubeconfig.to_yaml()?)
}
