//! One attempt at a probe or a hook.

use std::collections::HashMap;
use std::net::IpAddr;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use k8s_openapi::api::core::v1::{
    Container, ContainerPort, EnvVar, ExecAction, HTTPGetAction, LifecycleHandler, Probe,
};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use nodectl_host::runtime::{self, Runtime, cri};
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};
use tracing::warn;

use super::{Probes, grpc, http};
use crate::pod::budget::Budget;
use crate::pod::expansion::expand_all;

/// How much of a command's output is kept.
const OUTPUT_BYTES: usize = 10 << 10;

pub enum Outcome {
    Passed,
    /// It has passed, and this should be told.
    Warned(String),
    Failed(String),
    /// The fault is not the container's, so it counts neither way.
    NotTried(String),
}

/// A running container, as far as probes and hooks need to know it.
pub struct Target {
    runtime: Runtime,
    id: String,
    address: Option<IpAddr>,
    ports: Vec<ContainerPort>,
    /// Those with a literal value, which alone a probe's command can refer to.
    variables: HashMap<String, String>,
    user_agent: String,
}

impl Target {
    pub fn new(probes: &Probes, container: &Container, id: &str, address: Option<IpAddr>) -> Self {
        let literal = |variable: &EnvVar| Some((variable.name.clone(), variable.value.clone()?));

        Self {
            runtime: probes.runtime.clone(),
            id: id.into(),
            address,
            ports: container.ports.clone().unwrap_or_default(),
            variables: container.env.iter().flatten().filter_map(literal).collect(),
            user_agent: probes.user_agent.clone(),
        }
    }

    pub async fn probe(&self, probe: &Probe, limit: Duration) -> Outcome {
        if let Some(ExecAction { command }) = &probe.exec {
            let lookup = |name: &str| self.variables.get(name).cloned();
            let command = match expand_all(command, lookup, &mut Budget::for_command()) {
                Ok(command) => command,
                Err(error) => return Outcome::Failed(error.to_string()),
            };
            return match self.runtime.exec(&self.id, command.clone(), Some(limit)).await {
                Ok(answer) if answer.exit_code == 0 => Outcome::Passed,
                Ok(answer) => Outcome::Failed(output(answer)),
                Err(runtime::Error::TimedOut) => {
                    Outcome::Failed(format!("command {:?} timed out after {limit:?}", command.join(" ")))
                }
                // As for the kubelet, that includes a command that does not exist.
                Err(error) => Outcome::NotTried(error.to_string()),
            };
        }
        match timeout(limit, self.probe_over_network(probe)).await {
            Ok(Ok(outcome)) => outcome,
            Ok(Err(error)) => Outcome::Failed(format!("{error:#}")),
            Err(_) => Outcome::Failed(format!("no answer within {limit:?}")),
        }
    }

    async fn probe_over_network(&self, probe: &Probe) -> Result<Outcome> {
        if let Some(action) = &probe.http_get {
            let status = self.get(action).await?;
            ensure!((200..400).contains(&status), "HTTP probe failed with statuscode: {status}");
            let unfollowed = || Outcome::Warned(format!("Probe terminated redirects, with statuscode: {status}"));
            Ok(if status < 300 { Outcome::Passed } else { unfollowed() })
        } else if let Some(action) = &probe.tcp_socket {
            let (host, port) = (self.host(&action.host)?, self.port(&action.port)?);
            TcpStream::connect((&*host, port))
                .await
                .map(|_| Outcome::Passed)
                .with_context(|| format!("dial tcp {host}:{port}"))
        } else if let Some(action) = &probe.grpc {
            let address = (self.address.context("the pod has no address")?, action.port.try_into()?);
            grpc::check(address.into(), action.service.clone().unwrap_or_default()).await.map(|()| Outcome::Passed)
        } else {
            bail!("the probe has no handler")
        }
    }

    /// A hook has no time limit of its own.
    pub async fn run_hook(&self, handler: &LifecycleHandler) -> Result<()> {
        if let Some(ExecAction { command }) = &handler.exec {
            let answer = self.runtime.exec(&self.id, command.clone().unwrap_or_default(), None).await?;
            let code = answer.exit_code;
            ensure!(code == 0, "command exited with {code}: {}", output(answer));
        } else if let Some(action) = &handler.http_get {
            // To have been delivered is enough: as for the kubelet, the status does not matter.
            if let Err(error) = self.get(action).await {
                let plain = http::without_tls(action, &error).ok_or(error)?;
                warn!("the HTTPS hook of the container {} reaches a server that speaks HTTP: sending it so", self.id);
                self.get(&plain).await?;
            }
        } else if let Some(action) = &handler.sleep {
            sleep(Duration::from_secs(action.seconds.try_into()?)).await;
        } else {
            bail!("a hook must be exec, httpGet or sleep");
        }
        Ok(())
    }

    async fn get(&self, action: &HTTPGetAction) -> Result<u16> {
        http::get(action, &self.host(&action.host)?, self.port(&action.port)?, &self.user_agent).await
    }

    fn host(&self, given: &Option<String>) -> Result<String> {
        let given = given.clone().filter(|host| !host.is_empty());
        given.or(self.address.map(|address| address.to_string())).context("the pod has no address")
    }

    fn port(&self, port: &IntOrString) -> Result<u16> {
        let number = match port {
            IntOrString::Int(number) => *number,
            IntOrString::String(name) => {
                let named =
                    self.ports.iter().find(|port| port.name.as_ref() == Some(name)).map(|port| port.container_port);
                named.or(name.parse().ok()).with_context(|| format!("port {name} not found"))?
            }
        };
        number.try_into().with_context(|| format!("invalid port number: {number}"))
    }
}

fn output(answer: cri::ExecSyncResponse) -> String {
    let kept: Vec<_> = answer.stdout.into_iter().chain(answer.stderr).take(OUTPUT_BYTES).collect();
    String::from_utf8_lossy(&kept).into()
}
