//! What passes between the agent and one registration socket, for as long as that is there.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use tokio::net::UnixStream;
use tokio::time::{sleep, timeout};
use tonic::Code;
use tracing::{debug, warn};

use self::wire::registration_client::RegistrationClient;
use self::wire::{Nothing, PluginInfo, RegistrationStatus};
use super::{Handler, Plugin, Refusal, RpcError, Socket, call, dial};

mod wire {
    tonic::include_proto!("pluginregistration");
}

const ANSWER_TIMEOUT: Duration = Duration::from_secs(10);
/// A socket appears a moment before its maker listens.
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const QUIET_PAUSE: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(120);
const PULSE_PERIOD: Duration = Duration::from_secs(5);

enum Outcome {
    /// The socket does not answer as a plugin's.
    Silent(anyhow::Error),
    Unsuitable(anyhow::Error),
    /// With what messages call the plugin.
    Failed(&'static str, anyhow::Error),
}

pub async fn attend(handlers: Arc<[Arc<dyn Handler>]>, socket: Socket) {
    let (path, mut pause) = (socket.path.display(), FIRST_PAUSE);
    loop {
        let outcome = Box::pin(serve(&handlers, &socket)).await;
        handlers.iter().for_each(|handler| handler.deregister(&socket));
        match outcome {
            Outcome::Unsuitable(error) => return warn!("refusing the plugin at {path}: {error:#}"),
            Outcome::Failed(noun, error) => warn!("cannot use the {noun} at {path}: {error:#}"),
            Outcome::Silent(error) if is_other_service(&error) => return debug!("{path} is not for registration"),
            Outcome::Silent(_) if pause < QUIET_PAUSE => {}
            Outcome::Silent(error) if !socket.is_in_registry() => return debug!("passing over {path}: {error:#}"),
            Outcome::Silent(error) if pause < LONGEST_PAUSE => warn!("the plugin at {path} is silent: {error:#}"),
            Outcome::Silent(_) => {}
        }
        sleep(pause).await;
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}

/// Registers the plugin, and looks after it for as long as it lives.
async fn serve(handlers: &[Arc<dyn Handler>], socket: &Socket) -> Outcome {
    let info = match get_info(&socket.path).await {
        Ok(info) => info,
        Err(error) => return Outcome::Silent(error),
    };
    let (own, others): (Vec<_>, Vec<_>) = handlers.iter().partition(|handler| handler.plugin_type() == info.r#type);
    others.iter().for_each(|handler| handler.deregister(socket));
    let Some(handler) = own.first() else {
        let why =
            anyhow!("nodectl's agent does not support plugins of type {:?}; use --node-agent=kubelet", info.r#type);
        return Outcome::Unsuitable(refuse(socket, why).await);
    };
    let endpoint = match endpoint_of(&info, &socket.path, handler.noun()) {
        Ok(endpoint) => endpoint,
        Err(why) => return Outcome::Unsuitable(refuse(socket, why).await),
    };

    let plugin = Plugin { name: info.name, endpoint: endpoint.clone(), supported_versions: info.supported_versions };
    let upkeep = match handler.register(socket, plugin).await {
        Ok(upkeep) => upkeep,
        Err(Refusal::Unsuitable(why)) => return Outcome::Unsuitable(refuse(socket, why).await),
        Err(Refusal::Failed(why)) => return Outcome::Failed(handler.noun(), refuse(socket, why).await),
    };
    if let Err(error) = notify(&socket.path, RegistrationStatus { plugin_registered: true, error: String::new() }).await
    {
        return Outcome::Silent(error);
    }
    tokio::select! {
        never = upkeep => match never {},
        () = death([&socket.path, &endpoint]) => Outcome::Failed(handler.noun(), anyhow!("it has died")),
    }
}

fn endpoint_of(PluginInfo { name, endpoint, .. }: &PluginInfo, socket: &Path, noun: &str) -> Result<PathBuf> {
    let endpoint = if endpoint.is_empty() { socket } else { Path::new(endpoint.trim_start_matches("unix://")) };
    ensure!(endpoint.is_absolute(), "the endpoint {endpoint:?} of the {noun} {name} is not an absolute path");
    Ok(endpoint.into())
}

/// A plugin that is refused often exits before it has answered.
async fn refuse(socket: &Socket, why: anyhow::Error) -> anyhow::Error {
    notify(&socket.path, RegistrationStatus { plugin_registered: false, error: format!("{why:#}") }).await.ok();
    why
}

/// A plugin that is killed leaves its sockets, and must not stand in the way of another version.
async fn death(sockets: [&Path; 2]) {
    let is_dead = async |socket| UnixStream::connect(socket).await.is_err_and(|it| it.kind() != ErrorKind::WouldBlock);
    while !(is_dead(sockets[0]).await && is_dead(sockets[1]).await) {
        sleep(PULSE_PERIOD).await;
    }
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
    error.downcast_ref::<RpcError>().is_some_and(|failure| failure.code() == Code::Unimplemented)
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;
    use std::time::SystemTime;

    use prost::Message;

    use super::*;
    use crate::testing::grpc::{self, decode};

    #[tokio::test]
    async fn a_plugin_of_a_type_that_has_no_handler_is_told_so_once() {
        let scratch = tempfile::tempdir().unwrap();
        let (path, told) = (scratch.path().join("plugin.sock"), Arc::new(Mutex::new(Vec::new())));
        let heard = told.clone();
        grpc::serve(path.to_str().unwrap(), Default::default(), move |method, request| {
            if method == "GetInfo" {
                return PluginInfo { r#type: "OddPlugin".into(), ..Default::default() }.encode_to_vec();
            }
            heard.lock().unwrap().push(decode::<RegistrationStatus>(request));
            Vec::new()
        });
        attend(Arc::new([]), Socket { made: SystemTime::UNIX_EPOCH, path, inode: 1 }).await;
        let [status] = &told.lock().unwrap()[..] else { panic!("the plugin was not told once") };
        assert!(!status.plugin_registered && status.error.contains("of type \"OddPlugin\""), "{status:?}");
    }

    #[test]
    fn an_endpoint_is_an_absolute_path_or_the_socket_itself() {
        for (endpoint, expected) in
            [("", "/own.sock"), ("unix:///csi.sock", "/csi.sock"), ("csi.sock", "is not an absolute path")]
        {
            let info = PluginInfo { endpoint: endpoint.into(), ..Default::default() };
            let outcome = endpoint_of(&info, Path::new("/own.sock"), "plugin");
            let outcome = outcome.map_or_else(|error| error.to_string(), |at| at.display().to_string());
            assert!(outcome.contains(expected), "{endpoint}: {outcome}");
        }
    }
}
