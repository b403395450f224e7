//! The container runtime, through CRI v1.

mod containerd;
mod containers;
pub mod ctr;
mod images;
mod one_off;
mod sandboxes;
mod settings;
mod streams;
mod usage;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Context;
use tokio_util::task::TaskTracker;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Response, Status};

use self::cri::image_service_client::ImageServiceClient;
use self::cri::runtime_service_client::RuntimeServiceClient;
pub use self::one_off::Finished;
pub use self::settings::Settings;

/// The messages of CRI.
pub mod cri {
    tonic::include_proto!("runtime.v1");
}

/// The labels by which the kubelet, crictl and log shippers tell whose a sandbox or container is.
pub mod labels {
    pub const POD_NAME: &str = "io.kubernetes.pod.name";
    pub const POD_NAMESPACE: &str = "io.kubernetes.pod.namespace";
    pub const POD_UID: &str = "io.kubernetes.pod.uid";
    pub const CONTAINER_NAME: &str = "io.kubernetes.container.name";
}

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);
const LARGEST_MESSAGE: usize = 16 << 20;

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// Nothing answers on the socket. Worth retrying: the runtime may be starting.
    #[error("the container runtime at {endpoint} does not answer: {cause}")]
    Unreachable { endpoint: String, cause: String },
    /// The call may still take effect, so look before repeating it.
    #[error("the container runtime did not finish in time")]
    TimedOut,
    /// The sandbox, container or image is not there, or no longer.
    #[error("{0}")]
    NotFound(String),
    /// The runtime lacks the call, or CRI v1 altogether. Retrying is useless.
    #[error("the container runtime does not implement this part of CRI v1 (is its CRI plugin disabled?): {0}")]
    Unimplemented(String),
    #[error("{0}")]
    Failed(String),
}

pub type Result<T> = std::result::Result<T, Error>;

/// Is told of each call: the kubelet's name for the operation, how long it took, and whether it failed.
pub type Observer = fn(&str, Duration, bool);

/// A handle on the runtime. Clones share one connection, which is made again whenever it breaks.
#[derive(Debug, Clone)]
pub struct Runtime {
    endpoint: std::sync::Arc<str>,
    channel: Channel,
    image_channel: Channel,
    observer: Observer,
    timeout: Duration,
    starts: TaskTracker,
}

/// The runtime's own view of its health. Each field holds the reason why that part is not ready, or `None`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Conditions {
    pub runtime_problem: Option<String>,
    pub network_problem: Option<String>,
}

/// What the runtime says that it can do. containerd says nothing before version 2.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Abilities {
    /// By name. That of the default one is empty.
    pub handlers: BTreeMap<String, cri::RuntimeHandlerFeatures>,
    pub features: Option<cri::RuntimeFeatures>,
}

impl Abilities {
    pub fn of_handler(&self, name: &str) -> cri::RuntimeHandlerFeatures {
        self.handlers.get(name).copied().unwrap_or_default()
    }
}

/// A status, with the process behind it where the runtime tells.
#[derive(Debug, Clone)]
pub struct Inspected<T> {
    pub status: T,
    pub pid: Option<i32>,
}

impl Runtime {
    /// Takes a `unix://` endpoint. The socket is first opened by the first call, so it need not exist yet.
    pub fn connect(endpoint: &str) -> anyhow::Result<Self> {
        anyhow::ensure!(endpoint.starts_with("unix:///"), "the runtime endpoint {endpoint:?} must begin with unix:///");
        let channel = Endpoint::from_shared(endpoint.to_owned())
            .with_context(|| format!("the runtime endpoint {endpoint:?} is not valid"))?
            .connect_lazy();
        Ok(Self {
            endpoint: endpoint.into(),
            image_channel: channel.clone(),
            channel,
            observer: |_, _, _| {},
            timeout: DEFAULT_TIMEOUT,
            starts: TaskTracker::new(),
        })
    }

    /// Has another program see to images, such as a snapshotter that stands in front of the runtime.
    pub fn with_image_service(self, endpoint: &str) -> anyhow::Result<Self> {
        Ok(Self { image_channel: Self::connect(endpoint)?.channel, ..self })
    }

    pub fn observed_by(self, observer: Observer) -> Self {
        Self { observer, ..self }
    }

    /// Sets how long a call may take, in place of two minutes. Pulls have no limit.
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Counts the starts that `earlier` still has under way as its own.
    pub fn succeeding(self, earlier: Option<Self>) -> Self {
        Self { starts: earlier.map_or(self.starts, |earlier| earlier.starts), ..self }
    }

    pub async fn version(&self) -> Result<cri::VersionResponse> {
        self.call("version", self.service().version(cri::VersionRequest { version: "v1".into() })).await
    }

    pub async fn conditions(&self) -> Result<Conditions> {
        Ok(self.status().await?.0)
    }

    pub async fn status(&self) -> Result<(Conditions, Abilities)> {
        let response = self.call("status", self.service().status(cri::StatusRequest { verbose: false })).await?;
        let conditions = response.status.unwrap_or_default().conditions;
        let problem = |kind: &str| match conditions.iter().find(|condition| condition.r#type == kind) {
            Some(condition) if condition.status => None,
            Some(condition) => Some(format!("{kind}=false reason:{} message:{}", condition.reason, condition.message)),
            None => Some(format!("the runtime does not report {kind}")),
        };
        let handlers = response.runtime_handlers.into_iter().map(|it| (it.name, it.features.unwrap_or_default()));
        Ok((
            Conditions { runtime_problem: problem("RuntimeReady"), network_problem: problem("NetworkReady") },
            Abilities { handlers: handlers.collect(), features: response.features },
        ))
    }

    /// Tells the runtime the node's pod CIDRs, comma-separated, for a CNI configuration template if it has one.
    pub async fn set_pod_cidrs(&self, pod_cidr: String) -> Result<()> {
        let runtime_config = Some(cri::RuntimeConfig { network_config: Some(cri::NetworkConfig { pod_cidr }) });
        self.call(
            "update_runtime_config",
            self.service().update_runtime_config(cri::UpdateRuntimeConfigRequest { runtime_config }),
        )
        .await?;
        Ok(())
    }

    fn service(&self) -> RuntimeServiceClient<Channel> {
        RuntimeServiceClient::new(self.channel.clone()).max_decoding_message_size(LARGEST_MESSAGE)
    }

    fn images(&self) -> ImageServiceClient<Channel> {
        ImageServiceClient::new(self.image_channel.clone()).max_decoding_message_size(LARGEST_MESSAGE)
    }

    async fn call<T>(&self, operation: &str, request: impl Future<Output = Answer<T>>) -> Result<T> {
        self.call_within(operation, self.timeout, request).await
    }

    async fn call_within<T>(
        &self,
        operation: &str,
        limit: Duration,
        request: impl Future<Output = Answer<T>>,
    ) -> Result<T> {
        let began = Instant::now();
        let answer = tokio::time::timeout(limit, Box::pin(request)).await;
        (self.observer)(operation, began.elapsed(), !matches!(answer, Ok(Ok(_))));
        answer.map_err(|_| Error::TimedOut)?.map(Response::into_inner).map_err(|status| self.explain(&status))
    }

    fn explain(&self, status: &Status) -> Error {
        let message = status.message().to_owned();
        match status.code() {
            Code::Unavailable => Error::Unreachable { endpoint: self.endpoint.to_string(), cause: message },
            Code::DeadlineExceeded => Error::TimedOut,
            Code::NotFound => Error::NotFound(message),
            Code::Unimplemented => Error::Unimplemented(message),
            _ => Error::Failed(message),
        }
    }
}

type Answer<T> = std::result::Result<Response<T>, Status>;

/// Stopping or removing what is gone has succeeded.
fn gone_is_done(result: Result<cri::Nothing>) -> Result<()> {
    match result {
        Ok(cri::Nothing {}) | Err(Error::NotFound(_)) => Ok(()),
        Err(error) => Err(error),
    }
}

fn selector(labels: &[(&str, &str)]) -> BTreeMap<String, String> {
    labels.iter().map(|&(key, value)| (key.to_owned(), value.to_owned())).collect()
}

/// CRI has no field for the process id; containerd and CRI-O both put it in the verbose answer.
fn pid_in(info: &BTreeMap<String, String>) -> Option<i32> {
    #[derive(serde::Deserialize)]
    struct Info {
        pid: i32,
    }
    serde_json::from_str::<Info>(info.get("info")?).ok().map(|info| info.pid).filter(|&pid| pid > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_absent_socket_is_named() {
        let scratch = tempfile::tempdir().unwrap();
        let endpoint = format!("unix://{}/absent.sock", scratch.path().display());
        let error = Runtime::connect(&endpoint).unwrap().version().await.unwrap_err();
        assert!(matches!(error, Error::Unreachable { .. }), "{error:?}");
        assert!(error.to_string().contains(&endpoint));
    }

    #[test]
    fn only_unix_endpoints_are_taken() {
        assert!(Runtime::connect("tcp://127.0.0.1:1").unwrap_err().to_string().contains("unix:///"));
    }
}
