//! Containers' logs: where they are kept, how much of them, and reading them back.

mod archive;
mod follower;
mod reader;
mod record;
mod rotation;
mod rotator;

use std::path::{Path, PathBuf};

use nodectl_cluster::kubelet::Settings;
use nodectl_cluster::paths;

pub use self::archive::remove_rotated;
pub use self::follower::Follower;
pub use self::reader::{Reader, Selection};
pub use self::record::Stream;
pub use self::rotator::keep_rotating;
use crate::pod::Pod;

/// Where the runtime writes a pod's logs: a directory for each container, a file for each attempt.
pub fn directory(settings: &Settings, pod: &Pod) -> PathBuf {
    settings.pod_logs_dir.join(format!("{}_{}_{}", pod.namespace, pod.name, pod.uid))
}

/// The link by whose name log shippers know whose a log is.
pub fn link(pod: &Pod, container: &str, id: &str) -> PathBuf {
    const LONGEST_STEM: usize = 255 - ".log".len();
    let stem = format!("{}_{}_{container}-{id}", pod.name, pod.namespace);
    Path::new(paths::CONTAINER_LOGS_DIR).join(format!("{}.log", stem.get(..LONGEST_STEM).unwrap_or(&stem)))
}
