//! An empty directory on disk or in memory: an emptyDir volume, and the ground that a projection is written on.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, chown};
use std::path::Path;

use anyhow::{Context, Result, bail};
use k8s_openapi::api::core::v1::{Container, EmptyDirVolumeSource};
use nodectl_cluster::quantity::Quantity;
use nodectl_host::mounts;

use crate::pod::{Pod, resources};

/// What is made inside inherits the directory's group.
pub const SET_GROUP_ID: u32 = 0o2000;
const STICKY: u32 = 0o1000;

/// Makes the directory, as a tmpfs of that size if one is given. What is in it already stays.
pub fn prepare(path: &Path, in_memory: Option<Quantity>, group: Option<u32>) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot make {}", path.display()))?;
    if let Some(size) = in_memory {
        mounts::mount_tmpfs(path, size.units().unsigned_abs())?;
    }
    // Once it is in use, its mode is the pod's own business.
    if fs::read_dir(path)?.next().is_none() {
        chown(path, None, group)?;
        let mode = 0o777 | group.map_or(0, |_| SET_GROUP_ID) | in_memory.map_or(0, |_| STICKY);
        fs::set_permissions(path, Permissions::from_mode(mode))?;
    }
    Ok(())
}

/// The size of the pages of a volume of huge pages, which must be one that the pod has asked for.
pub fn huge_page_size(pod: &Pod, source: &EmptyDirVolumeSource) -> Result<Option<u64>> {
    let Some(suffix) = source.medium.as_deref().and_then(|medium| medium.strip_prefix("HugePages")) else {
        return Ok(None);
    };
    let asked: Vec<_> = resources::named_by(pod).into_iter().filter_map(resources::huge_page_size).collect();
    match (resources::huge_page_size(&format!("hugepages{suffix}")), &asked[..]) {
        (Some(size), _) if asked.contains(&size) => Ok(Some(size)),
        (None, &[only]) if suffix.is_empty() => Ok(Some(only)),
        (None, [_, ..]) if suffix.is_empty() => {
            bail!("medium: HugePages can't be used if the pod asks for several sizes")
        }
        _ => bail!("medium: HugePages{suffix} needs a request for huge pages of that size"),
    }
}

pub fn is_on_disk(source: &EmptyDirVolumeSource) -> bool {
    source.medium.as_deref().is_none_or(str::is_empty)
}

pub fn is_in_memory(source: &EmptyDirVolumeSource) -> bool {
    source.medium.as_deref() == Some("Memory")
}

pub fn size_limit(source: &EmptyDirVolumeSource) -> Result<Option<Quantity>> {
    Ok(source.size_limit.as_ref().map(Quantity::try_from).transpose()?.filter(|&limit| limit != Quantity::ZERO))
}

/// The size of a tmpfs: the least of its own limit, the pod's and the node's.
pub fn memory_size(pod: &Pod, own_limit: Option<Quantity>, node: Quantity) -> Quantity {
    let limit = |container: &Container| resources::limit(container, "memory");
    let of_containers = pod.members().all(|(_, container)| limit(container).is_some());
    let of_containers = of_containers.then(|| resources::peak(pod, |container| limit(container).unwrap_or_default()));
    let overhead = resources::overhead(pod, "memory").unwrap_or_default();
    let of_pod = resources::pod_limit(pod, "memory").or(of_containers).map(|limit| limit + overhead);
    [own_limit, of_pod].into_iter().flatten().fold(node, Quantity::min)
}
