//! Containers of nodectl's own, which belong to no pod and last for one task.

use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use nodectl_cluster::kubelet::CgroupDriver;
use tokio::time::sleep;

use super::{Result, Runtime, cri, labels};

/// With a pod's name and no uid, it is left alone by the agent and removed by `reset`.
const NAME: &str = "nodectl-errand";
const POLL: Duration = Duration::from_millis(50);

impl Runtime {
    /// Whether the runtime can start a pod at all.
    pub async fn try_sandbox(&self) -> Result<()> {
        self.in_sandbox(Path::new(""), async |_, _| Ok(())).await
    }

    /// Runs `command` from `image` to its end. It sees `directory` at the same path, and its log goes there.
    pub async fn run_once(&self, image: &str, command: Vec<String>, directory: &Path) -> Result<Finished> {
        let path = directory.to_string_lossy().into_owned();
        let security_context =
            Some(cri::LinuxContainerSecurityContext { namespace_options: Some(namespaces()), ..Default::default() });
        let container = cri::ContainerConfig {
            metadata: Some(cri::ContainerMetadata { name: NAME.into(), attempt: 0 }),
            image: Some(cri::ImageSpec { image: image.into(), ..Default::default() }),
            command,
            mounts: vec![cri::Mount { container_path: path.clone(), host_path: path, ..Default::default() }],
            log_path: "log".into(),
            linux: Some(cri::LinuxContainerConfig { security_context, ..Default::default() }),
            ..Default::default()
        };
        let run = async |sandbox_id: &str, sandbox| {
            let id = self.create_container(sandbox_id, sandbox, container).await?;
            self.start_container(&id).await?;
            loop {
                let status = self.container_status(&id).await?;
                if status.state() == cri::ContainerState::ContainerExited {
                    return Ok(Finished { code: status.exit_code, last_words: crate::health::last_words(&status) });
                }
                sleep(POLL).await;
            }
        };
        self.in_sandbox(directory, run).await
    }

    /// A run that was killed may have left one at work.
    pub async fn remove_errands(&self) -> Result<()> {
        for sandbox in self.sandboxes(&[(labels::POD_NAME, NAME)]).await? {
            self.stop_sandbox(&sandbox.id).await?;
            self.remove_sandbox(&sandbox.id).await?;
        }
        Ok(())
    }

    async fn in_sandbox<T>(
        &self,
        logs: &Path,
        work: impl AsyncFnOnce(&str, cri::PodSandboxConfig) -> Result<T>,
    ) -> Result<T> {
        let wants_slice = self.settings().await?.cgroup_driver == Some(CgroupDriver::Systemd);
        let uid = Timestamp::now().as_nanosecond().to_string();
        let security_context =
            Some(cri::LinuxSandboxSecurityContext { namespace_options: Some(namespaces()), ..Default::default() });
        let sandbox = cri::PodSandboxConfig {
            metadata: Some(cri::PodSandboxMetadata { name: NAME.into(), namespace: NAME.into(), uid, attempt: 0 }),
            labels: [(labels::POD_NAME.into(), NAME.into())].into(),
            log_directory: logs.to_string_lossy().into_owned(),
            linux: Some(cri::LinuxPodSandboxConfig {
                cgroup_parent: if wants_slice { "system.slice".into() } else { String::new() },
                security_context,
                ..Default::default()
            }),
            ..Default::default()
        };
        let outcome = async { work(&self.run_sandbox(sandbox.clone()).await?, sandbox).await }.await;
        let removal = self.remove_errands().await;
        outcome.and_then(|value| removal.map(|()| value))
    }
}

pub struct Finished {
    pub code: i32,
    pub last_words: Vec<String>,
}

/// On the host's network, since there may be no other yet.
fn namespaces() -> cri::NamespaceOption {
    let (network, pid) = (cri::NamespaceMode::Node.into(), cri::NamespaceMode::Container.into());
    cri::NamespaceOption { network, pid, ..Default::default() }
}
