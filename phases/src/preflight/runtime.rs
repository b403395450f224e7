//! Checks of the container runtime, and of what it must have: images and CNI plugins.

use std::os::unix::net::UnixStream;
use std::pin::pin;
use std::time::Duration;

use anyhow::Result;
use futures::future::join_all;
use futures::{StreamExt, stream};
use nodectl_cluster::config::{NodeRegistration, PullPolicy, RuntimeSocket};
use nodectl_cluster::fault::Fault;
use nodectl_cluster::images::Images;
use nodectl_cluster::paths;
use nodectl_cluster::plan::Plan;
use nodectl_host::runtime::{Error, Runtime, Settings};
use nodectl_host::{pod_network, programs, services};
use tokio::time::{Instant, timeout};

use super::{BRIEFLY, Checks};
use crate::environment::Environment;
use crate::runner::Step;
use crate::waiting::{Poll, until};

const ANSWER_LIMIT: Duration = Duration::from_secs(10);

/// The socket of the one runtime that answers on this host; or containerd's, if none does.
pub fn detect() -> Result<RuntimeSocket, Fault> {
    let answering: Vec<_> = RuntimeSocket::known().into_iter().filter(answers).collect();
    if let [first, second, ..] = &answering[..] {
        let fault = Fault::new(format!("this host has several container runtimes: {first} and {second}"));
        return Err(fault.help("choose one with --cri-socket or nodeRegistration.criSocket"));
    }
    Ok(answering.into_iter().next().unwrap_or_default())
}

pub fn answers(socket: &RuntimeSocket) -> bool {
    UnixStream::connect(socket.path()).is_ok()
}

pub async fn has_containerd() -> Result<bool> {
    Ok(programs::find("containerd").is_some() || services::has_containerd_unit().await?)
}

/// A runtime that works, and what it says of itself.
pub struct RuntimeInfo {
    pub runtime: Runtime,
    pub settings: Settings,
}

/// Starts an installed containerd if nothing answers at `socket`.
pub async fn start(environment: &Environment, socket: &RuntimeSocket, step: &Step) -> Result<bool> {
    if answers(socket) || !socket.is_containerd() {
        return Ok(false);
    }
    let started = environment.act(step, "start containerd", services::start_containerd()).await?;
    if started {
        step.notice("containerd was not running, and has been started");
    }
    Ok(started)
}

pub async fn check(
    checks: &mut Checks<'_>,
    environment: &Environment,
    socket: &RuntimeSocket,
) -> Result<Option<RuntimeInfo>> {
    let step = checks.step;
    let examine = async {
        Ok(Some(match start(environment, socket, step).await {
            Ok(is_starting) => examine(socket, is_starting).await,
            Err(error) => Err(down(format!("{error:#}")).await),
        }))
    };
    let outcome = environment.act(step, "check the container runtime and its images", examine).await?;
    Ok(outcome.and_then(|outcome| outcome.map_err(|fault| checks.fail("CRI", fault)).ok()))
}

pub async fn examine(socket: &RuntimeSocket, is_starting: bool) -> Result<RuntimeInfo, Fault> {
    let runtime = Runtime::connect(&socket.to_string()).map_err(|error| Fault::new(error.to_string()))?;
    let look = async || match runtime.conditions().await.map(|conditions| conditions.runtime_problem) {
        Ok(None) => Ok(Poll::Done(runtime.all_settings().await?)),
        Ok(Some(why)) => Ok(Poll::NotYet(format!("the container runtime is not ready: {why}"))),
        Err(Error::Unimplemented(_)) => {
            let help = "take \"cri\" out of disabled_plugins in /etc/containerd/config.toml, and restart containerd";
            Err(Fault::new(format!("the runtime at {socket} does not speak CRI v1")).help(help).into())
        }
        Err(error @ Error::Unreachable { .. }) if !is_starting => Err(down(error.to_string()).await.into()),
        Err(error) => Ok(Poll::NotYet(error.to_string())),
    };
    match until(ANSWER_LIMIT, look).await.map_err(|error| Fault::from_text(&error.to_string()))? {
        Ok(settings) => Ok(RuntimeInfo { runtime, settings }),
        Err(why) if is_starting => Err(down(why).await),
        // It took the connection, so it is installed and runs.
        Err(why) => Err(down(why).await.help("see whether this machine is overloaded; if not, restart the runtime")),
    }
}

/// A runtime that does not work, with what containerd last said.
pub async fn down(why: String) -> Fault {
    let help = "install containerd and see that it starts, or name another runtime with --cri-socket; a bundle made with --with-runtime brings one";
    Fault::new(why).evidence(services::containerd_log_tail(3).await).help(help)
}

pub async fn no_sandbox(runtime: &Runtime, why: String) -> Fault {
    let image = runtime.all_settings().await.ok().and_then(|settings| settings.sandbox_image);
    let image = image.map_or("its sandbox image".into(), |image| format!("the sandbox image {image}"));
    Fault::new("the runtime cannot start any pod")
        .evidence(vec![why])
        .help(format!("see that this host has {image}, that its program runs here, and that runc is installed"))
}

impl RuntimeInfo {
    /// What the built-in pod network needs.
    pub fn check_pod_network(&self, checks: &mut Checks) {
        let directories = self.settings.cni_bin_dirs.clone().unwrap_or_else(|| vec![paths::CNI_BIN_DIR.into()]);
        for missing in pod_network::missing_requirements(&directories) {
            let (what, fix) = missing.rsplit_once(": ").unwrap_or((&missing, "install it"));
            checks.fail("PodNetwork", Fault::new(what).help(fix));
        }
    }

    /// The runtime starts pods from the sandbox image of its own configuration, whatever ours says.
    pub fn sandbox_image(&self, images: Images) -> String {
        self.settings.sandbox_image.clone().unwrap_or_else(|| images.pause())
    }

    /// The image that the runtime starts each pod from, if that can be found out.
    pub async fn configured_sandbox_image(&self, socket: &RuntimeSocket) -> Option<String> {
        self.settings.find_sandbox_image(socket.is_containerd()).await
    }

    /// Warns unless the runtime starts pods from the image that the node's configuration expects.
    pub fn check_sandbox_image(&self, checks: &Checks<'_>, plan: &Plan, images: Images<'_>) {
        let named = plan.registration.kubelet_extra_args.get("pod-infra-container-image");
        let expected = named.filter(|image| !image.is_empty()).map_or_else(|| images.pause(), str::to_owned);
        let fault = match &self.settings.sandbox_image {
            Some(image) if *image == expected => return,
            Some(image) => {
                Fault::new(format!("the runtime starts pods from the sandbox image {image}, not {expected}"))
                    .help("to have them agree, set the sandbox image in the runtime's configuration")
            }
            None => Fault::new(format!("the runtime does not tell whether its sandbox image is {expected}"))
                .help("if it is another, name that as pod-infra-container-image in kubeletExtraArgs"),
        };
        checks.warn("SandboxImage", fault);
    }

    /// Sees that the runtime has each of `images`, pulling as `registration` says.
    pub async fn provide(
        &self,
        checks: &mut Checks<'_>,
        images: &[String],
        registration: &NodeRegistration,
    ) -> Result<()> {
        let (step, policy) = (checks.step, registration.image_pull_policy);
        let mut wanted = Vec::new();
        for (image, is_here) in
            images.iter().zip(join_all(images.iter().map(|image| self.runtime.has_image(image))).await)
        {
            if policy == PullPolicy::Always || !is_here? {
                wanted.push(image);
            }
        }
        if policy == PullPolicy::Never {
            wanted
                .iter()
                .for_each(|image| checks.warn("ImagePull", Fault::new(format!("{image} is not on this host"))));
            return Ok(());
        }
        let pull =
            async |image| (image, step.during(&format!("pulling {image}"), self.runtime.pull_image(image)).await);
        let at_once = if registration.image_pull_serial { 1 } else { images.len().max(1) };
        let mut pulls = pin!(stream::iter(wanted).map(|image| pull(image.as_str())).buffered(at_once));
        let mut deadline = None;
        loop {
            // Each of the others may take as long to fail.
            deadline = deadline.or(checks.has_failed().then(|| Instant::now() + BRIEFLY));
            let left = deadline.map_or(Duration::MAX, |deadline| deadline - Instant::now());
            match timeout(left, pulls.next()).await {
                Ok(Some((image, Ok(())))) => step.note(format!("pulled {image}")),
                Ok(Some((image, Err(error)))) => checks.fail("ImagePull", unpullable(image, &error)),
                Ok(None) | Err(_) => break,
            }
        }
        Ok(())
    }
}

pub fn unpullable(image: &str, error: &Error) -> Fault {
    Fault::new(format!("cannot pull {image}"))
        .evidence(vec![error.to_string()])
        .help("let this host reach the registry, or bring the images in a file: see `nodectl bundle --help`")
}
