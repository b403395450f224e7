//! `fileKeyRef`: a variable from a file that an earlier container has left in an emptyDir.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use k8s_openapi::api::core::v1::FileKeySelector;
use nodectl_host::mounts::{self, Missing};

use crate::pod::{Pod, env_file};
use crate::volumes;

const MOST_BYTES: u64 = 1 << 20;

/// `None` where an optional key is missing. The pod writes the file, so no link may lead out of the volume.
pub fn value(pod: &Pod, selector: &FileKeySelector, minor: u64) -> Result<Option<String>> {
    let FileKeySelector { key, optional, path, volume_name } = selector;
    let volume = pod.spec.volumes.iter().flatten().find(|it| it.name == *volume_name && it.empty_dir.is_some());
    let directory = volume.map(|volume| volumes::path(pod, volume)).transpose()?.flatten();
    let directory =
        directory.with_context(|| format!("cannot find the volume {volume_name:?} referenced by FileKeyRef"))?;
    let read = || {
        let file = mounts::open_beneath(&directory, Path::new(path), Missing::Fail)?.open_for_reading()?;
        let mut text = String::new();
        ensure!(file.take(MOST_BYTES + 1).read_to_string(&mut text)? as u64 <= MOST_BYTES, "it is larger than 1 MiB");
        env_file::value(&text, key, minor)
    };
    let value = read().with_context(|| format!("couldn't parse env file {path:?}"))?.filter(|value| !value.is_empty());
    ensure!(value.is_some() || *optional == Some(true), "environment variable key {key:?} not found in file {path:?}");
    Ok(value)
}
