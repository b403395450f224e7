//! Turns what a component last said into the cause and the fix.

use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::{Component, Manifest};
use nodectl_host::control_plane::{self, ControlPlane};
use nodectl_host::files::Files;
use nodectl_host::health::{self, Exit};
use nodectl_host::services;

use crate::setup::agent;

/// Why a component is not well, as far as the node can tell. `symptom` stands unless it has exited.
pub async fn of_component(plane: &ControlPlane, component: Component, symptom: String) -> Fault {
    let Some(newest) = plane.containers(component).await.unwrap_or_default().pop() else {
        let fault = Fault::new(symptom).evidence(services::agent_log_tail(5).await);
        return fault.help("read the node agent's log, as it has made no container");
    };
    if let Some(exit) = health::exit_of(&plane.runtime, &newest).await {
        return of_exit(component, &exit);
    }
    let status = plane.runtime.container_status(&newest.id).await.unwrap_or_default();
    Fault::new(symptom)
        .evidence(health::last_words(&status))
        .help(format!("read its log under {}", agent::pod_logs_dir(&Files::default()).display()))
}

pub fn of_exit(component: Component, exit: &Exit) -> Fault {
    let manifest = control_plane::manifest(&Files::default(), component).ok().flatten();
    let (section, manifest) = (component.section(), manifest.as_ref());
    let image = manifest.map_or("its image", Manifest::image);
    let (message, fix) = match exit.ran {
        None => (
            format!("{component} cannot start from {image}"),
            "replace the image with one whose program runs on this machine".into(),
        ),
        Some(_) => (
            format!("{component} keeps exiting (code {}, {} tries)", exit.code, exit.tries),
            specific_fix(section, manifest, exit)
                .unwrap_or_else(|| format!("correct {section} in the configuration, or its patches")),
        ),
    };
    Fault::new(message).evidence(exit.last_words.clone()).help(format!("{fix}, and run the same command again"))
}

/// Whether it is to listen on an address that this host does not have, or not yet.
pub fn lacks_address(exit: &Exit) -> bool {
    says(exit, "cannot assign requested address")
}

fn specific_fix(section: &str, manifest: Option<&Manifest>, exit: &Exit) -> Option<String> {
    if lacks_address(exit) {
        return Some("give this host that address, or advertise one that it has".into());
    }
    if says(exit, "exec format error") {
        return Some("replace the image with one for this machine's architecture".into());
    }
    let manifest = manifest?;
    let named = manifest.named_paths().filter(|(_, path)| says(exit, &path.to_string_lossy()));
    let (flag, path) = named.max_by_key(|(_, path)| path.as_os_str().len())?;
    match manifest.on_host(path) {
        None => Some(format!(
            "the pod does not mount {}, which {flag} names: add it to {section}.extraVolumes",
            path.display()
        )),
        Some(source) => (!source.exists()).then(|| format!("put the file that {flag} names at {}", source.display())),
    }
}

fn says(exit: &Exit, words: &str) -> bool {
    exit.last_words.iter().any(|line| line.contains(words))
}
