//! What passes between the agent and one registration socket, for as long as that is there.

use std::convert::Infallible;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use tokio::net::UnixStream;
use tokio::time::{sleep, timeout};
use tonic::Code;
use tracing::{debug, info, warn};

use self::wire::registration_client::RegistrationClient;
use self::wire::{Nothing, PluginInfo, RegistrationStatus};
use super::{Socket, Version};
use crate::Agent;
use crate::csi::driver::{Driver, Failure, call, dial, node_info};
use crate::csi::roster::Standing;
use crate::csi::{announcement, policy};
use crate::waiting::{changed, sleep_or_park};

mod wire {
    tonic::include_proto!("pluginregistration");
}

const ANSWER_TIMEOUT: Duration = Duration::from_secs(10);
/// A socket appears a moment before its maker listens.
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const QUIET_PAUSE: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(120);
const PULSE_PERIOD: Duration = Duration::from_secs(5);

enum Setback {
    /// The socket does not answer as a plugin's.
    Silent(anyhow::Error),
    /// The plugin has been told, and another try would change nothing.
    Unsuitable(anyhow::Error),
    /// The plugin has been told, if it is still there.
    Failed(anyhow::Error),
}

pub async fn attend(agent: Arc<Agent>, socket: Socket) {
    let (path, mut pause) = (socket.path.display(), FIRST_PAUSE);
    loop {
        let setback = match Box::pin(shake_hands(&agent, &socket)).await {
            Ok(driver) => {
                info!("registered the CSI driver {} (CSI {}) at {path}", driver.name, driver.version);
                tokio::select! {
                    never = follow_limit(&agent, &socket, driver.clone()) => match never {},
                    () = death([&socket.path, &driver.endpoint]) => Setback::Failed(anyhow!("it has died")),
                }
            }
            Err(setback) => setback,
        };
        set(&agent, &socket, Standing::Unused);
        match setback {
            Setback::Unsuitable(error) => return warn!("refusing the plugin at {path}: {error:#}"),
            Setback::Failed(error) => warn!("cannot use the CSI driver at {path}: {error:#}"),
            Setback::Silent(error) if is_other_service(&error) => return debug!("{path} is not for registration"),
            Setback::Silent(_) if pause < QUIET_PAUSE => {}
            Setback::Silent(error) if !socket.is_in_registry() => return debug!("passing over {path}: {error:#}"),
            Setback::Silent(error) if pause < LONGEST_PAUSE => warn!("the plugin at {path} is silent: {error:#}"),
            Setback::Silent(_) => {}
        }
        sleep(pause).await;
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}

/// A driver that is killed leaves its sockets, and must not stand in the way of another version.
async fn death(sockets: [&Path; 2]) {
    let is_dead = async |socket| UnixStream::connect(socket).await.is_err_and(|it| it.kind() != ErrorKind::WouldBlock);
    while !(is_dead(sockets[0]).await && is_dead(sockets[1]).await) {
        sleep(PULSE_PERIOD).await;
    }
}

async fn shake_hands(agent: &Agent, socket: &Socket) -> Result<Driver, Setback> {
    let plugin = get_info(&socket.path).await.map_err(Setback::Silent)?;
    let outcome = match review(&plugin, &socket.path) {
        Ok((version, endpoint)) => register(agent, plugin.name, version, endpoint).await.map_err(Setback::Failed),
        Err(error) => Err(Setback::Unsuitable(error)),
    };
    let error = match &outcome {
        Ok(driver) => {
            set(agent, socket, Standing::Registered(driver.clone().into()));
            String::new()
        }
        Err(Setback::Silent(error) | Setback::Unsuitable(error) | Setback::Failed(error)) => format!("{error:#}"),
    };
    let told = notify(&socket.path, RegistrationStatus { plugin_registered: outcome.is_ok(), error }).await;
    // A plugin that is refused often exits before it has answered.
    outcome.and_then(|driver| told.map(|()| driver).map_err(Setback::Silent))
}

async fn get_info(socket: &Path) -> Result<PluginInfo> {
    let mut client = RegistrationClient::new(dial(socket).await?);
    Ok(timeout(ANSWER_TIMEOUT, call(Nothing {}, |request| client.get_info(request))).await??)
}

async fn notify(socket: &Path, status: RegistrationStatus) -> Result<()> {
    let mut client = RegistrationClient::new(dial(socket).await?);
    timeout(ANSWER_TIMEOUT, call(status, |request| client.notify_registration_status(request))).await??;
    Ok(())
}

fn is_other_service(error: &anyhow::Error) -> bool {
    error.downcast_ref::<Failure>().is_some_and(|failure| failure.code() == Code::Unimplemented)
}

/// The version to speak, and where.
fn review(plugin: &PluginInfo, socket: &Path) -> Result<(Version, PathBuf)> {
    let PluginInfo { r#type: kind, name, endpoint, supported_versions } = plugin;
    ensure!(kind == "CSIPlugin", "nodectl's agent does not support plugins of type {kind:?}; use --node-agent=kubelet");
    let is_label = |label: &str| {
        let is_inner = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
        !label.is_empty() && label.bytes().all(is_inner) && label.trim_matches('-') == label
    };
    ensure!(name.len() <= 63 && name.split('.').all(is_label), "{name:?} is not a valid name for a CSI driver");
    let version = Version::choose(supported_versions).with_context(|| format!("the CSI driver {name} is refused"))?;
    let endpoint = if endpoint.is_empty() { socket } else { Path::new(endpoint.trim_start_matches("unix://")) };
    ensure!(endpoint.is_absolute(), "the endpoint {endpoint:?} of the CSI driver {name} is not an absolute path");
    Ok((version, endpoint.into()))
}

async fn register(agent: &Agent, name: String, version: Version, endpoint: PathBuf) -> Result<Driver> {
    let driver = Driver { info: node_info(&endpoint).await?, name, version, endpoint };
    ensure!(!driver.info.node_id.is_empty(), "NodeGetInfo gave no node id");
    announcement::introduce(agent, &driver).await?;
    Ok(driver)
}

/// Asks again how many volumes the node can take, as often as the CSIDriver says.
async fn follow_limit(agent: &Agent, socket: &Socket, mut driver: Driver) -> Infallible {
    let mut policies = agent.csi.policies.subscribe();
    loop {
        let period = policy::of(agent, &driver.name).await.limit_period;
        tokio::select! {
            () = changed(&mut policies) => continue,
            () = sleep_or_park(period) => {}
        }
        match Box::pin(node_info(&driver.endpoint)).await {
            Ok(info) => driver.info.max_volumes_per_node = info.max_volumes_per_node,
            Err(error) => warn!("cannot update the volume limit of {}: {error:#}", driver.name),
        }
        set(agent, socket, Standing::Registered(driver.clone().into()));
    }
}

fn set(agent: &Agent, socket: &Socket, standing: Standing) {
    agent.csi.roster.send_if_modified(|roster| roster.set(socket, standing));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plugin_needs_the_type_a_name_and_an_absolute_endpoint() {
        let cases = [
            ("CSIPlugin", "Disks.example-1.test", "", "/own.sock"),
            ("CSIPlugin", "disks", "unix:///csi.sock", "/csi.sock"),
            ("CSIPlugin", "disks", "csi.sock", "is not an absolute path"),
            ("CSIPlugin", "a/b", "", "is not a valid name"),
            ("CSIPlugin", "..", "", "is not a valid name"),
            ("CSIPlugin", "", "", "is not a valid name"),
            ("DRAPlugin", "disks", "", "does not support plugins of type \"DRAPlugin\""),
        ];
        for (kind, name, endpoint, expected) in cases {
            let supported_versions = vec!["1.0.0".into()];
            let plugin =
                PluginInfo { r#type: kind.into(), name: name.into(), endpoint: endpoint.into(), supported_versions };
            let outcome = review(&plugin, Path::new("/own.sock"));
            let outcome = outcome.map_or_else(|error| error.to_string(), |(_, at)| at.display().to_string());
            assert!(outcome.contains(expected), "{name}: {outcome}");
        }
    }
}
