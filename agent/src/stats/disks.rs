//! The use of disks by the node, images, containers' root file systems and logs.

use std::fs;
use std::path::Path;

use nodectl_host::mounts;
use nodectl_host::runtime::cri;
use tracing::debug;

use super::Sources;
use super::summary::{Disk, Pod, RuntimeDisks, Summary, now, runtime_time};
use crate::logs;
use crate::root_dir;

/// Pods' volumes must have been filled in, since they count as ephemeral storage.
pub fn fill_in(summary: &mut Summary, sources: &Sources, of_runtime: &cri::ImageFsInfoResponse) {
    let image_fs = of_runtime.image_filesystems.first().and_then(told_by_runtime);
    let container_fs = of_runtime.container_filesystems.first().and_then(told_by_runtime).or(image_fs.clone());
    summary.node.runtime = Some(RuntimeDisks { image_fs, container_fs });
    summary.node.fs = file_system(root_dir::path());
    for pod in &mut summary.pods {
        let Some(view) = sources.pods.get(&pod.pod_ref.uid) else { continue };
        let directory = logs::directory(&sources.settings, &view.pod);
        for container in &mut pod.containers {
            container.rootfs = container.writable_layer.as_ref().and_then(told_by_runtime);
        }
        // Containers that have ended still have their logs.
        let mut all_logs = Vec::new();
        for name in view.pod.containers().map(|container| &container.name) {
            let logs = contents_of(&directory.join(name));
            all_logs.extend(logs.clone());
            if let Some(container) = pod.containers.iter_mut().find(|container| container.name == *name) {
                container.logs = logs;
            }
        }
        pod.ephemeral_storage = summary.node.fs.clone().map(|node| ephemeral_storage(pod, &all_logs, node));
    }
}

/// The whole file system that `path` lies on.
pub fn file_system(path: &Path) -> Option<Disk> {
    let whole = rustix::fs::statvfs(path).ok()?;
    let bytes = |blocks: u64| blocks.saturating_mul(whole.f_frsize);
    Some(Disk {
        time: now(),
        available_bytes: bytes(whole.f_bavail),
        capacity_bytes: bytes(whole.f_blocks),
        used_bytes: bytes(whole.f_blocks.saturating_sub(whole.f_bfree)),
        inodes_free: whole.f_ffree,
        inodes: whole.f_files,
        inodes_used: Some(whole.f_files.saturating_sub(whole.f_ffree)),
    })
}

/// What is in a directory, on its own file system. `None` for a link to one.
pub fn contents_of(directory: &Path) -> Option<Disk> {
    let found = is_directory(directory).then(|| mounts::footprint(directory))?;
    let used = found.inspect_err(|error| debug!("cannot measure {error:#}")).ok()?;
    Some(Disk { used_bytes: used.bytes, inodes_used: Some(used.inodes), ..file_system(directory)? })
}

/// The directory itself, and not a link to one.
pub fn is_directory(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|found| found.is_dir())
}

fn told_by_runtime(usage: &cri::FilesystemUsage) -> Option<Disk> {
    Some(Disk {
        time: runtime_time(usage.timestamp),
        used_bytes: usage.used_bytes?.value,
        inodes_used: usage.inodes_used.map(|inodes| inodes.value),
        ..file_system(Path::new(&usage.fs_id.as_ref()?.mountpoint))?
    })
}

fn ephemeral_storage(pod: &Pod, logs: &[Disk], node: Disk) -> Disk {
    let layers = pod.containers.iter().filter_map(|container| container.rootfs.as_ref());
    let volumes = pod.volume.iter().filter(|volume| volume.is_on_node_disk).map(|volume| &volume.disk);
    let parts = layers.chain(volumes).chain(logs);
    let used_bytes = parts.clone().map(|part| part.used_bytes).sum();
    Disk { used_bytes, inodes_used: parts.map(|part| part.inodes_used).sum(), ..node }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn logs_are_measured_without_following_a_link() {
        let scratch = tempfile::tempdir().unwrap();
        let at = |path| scratch.path().join(path);
        fs::create_dir(at("logs")).unwrap();
        fs::write(at("large"), vec![1; 1 << 20]).unwrap();
        fs::write(at("logs/0.log"), vec![1; 1 << 16]).unwrap();
        symlink(at("large"), at("logs/1.log")).unwrap();
        symlink(scratch.path(), at("link")).unwrap();
        let logs = contents_of(&at("logs")).unwrap();
        assert!((1..1 << 17).contains(&logs.used_bytes), "{}", logs.used_bytes);
        assert_eq!(logs.inodes_used, Some(2));
        assert!(contents_of(&at("link")).is_none());
    }
}
