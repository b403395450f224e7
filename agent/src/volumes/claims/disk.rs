//! A local PersistentVolume whose path is a block device, and which a pod mounts as a file system.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, bail, ensure};
use nodectl_host::{mounts, programs};
use tokio::io::AsyncReadExt;
use tokio::process::Command;
use tracing::info;

use crate::volumes::Volumes;

const DEFAULT_FILE_SYSTEM: &str = "ext4";
/// How blkid exits when it has found no signature.
const NOTHING_FOUND: i32 = 2;

pub struct Disk<'a> {
    pub device: &'a Path,
    pub fs_type: Option<&'a str>,
    pub mount_options: &'a [String],
    /// Unless the pod has had it whole before, with its fsGroup.
    pub is_new: bool,
}

pub async fn mount(volumes: &Volumes, disk: Disk<'_>, target: &Path, is_read_only: bool) -> Result<()> {
    ensure!(disk.device.is_absolute(), "{} is not an absolute path", disk.device.display());
    let turn = volumes.disks.take(fs::metadata(disk.device)?.rdev()).await;
    let (device, asked) = (disk.device.to_owned(), disk.fs_type.filter(|kind| !kind.is_empty()).map(String::from));
    let is_new = disk.is_new;
    // It carries on if the pod goes: half a file system may have a signature, and would then never be formatted.
    let (kind, _turn) =
        tokio::spawn(async move { (make_ready(&device, asked.as_deref(), is_read_only, is_new).await, turn) }).await?;
    mounts::mount_by_program(&kind?, &disk.device.to_string_lossy(), target, disk.mount_options, is_read_only).await
}

/// Formats a device on which there is no signature at all, and no other. Gives the type of its file system.
async fn make_ready(device: &Path, asked: Option<&str>, is_read_only: bool, is_new: bool) -> Result<String> {
    let name = device.to_string_lossy();
    match (file_system_on(device).await?, asked) {
        (Some(found), Some(asked)) if found != asked => bail!("{name} holds {found}, and fsType is {asked}"),
        (Some(found), _) => Ok(found),
        (None, _) if !is_new => {
            bail!(
                "{name} no longer shows the pod's file system: check the disk, or delete the pod to have it formatted"
            )
        }
        (None, _) if is_read_only => bail!("cannot mount the unformatted disk {name} read-only"),
        (None, _) => format(&name, asked.unwrap_or(DEFAULT_FILE_SYSTEM)).await,
    }
}

async fn file_system_on(device: &Path) -> Result<Option<String>> {
    // blkid exits in the same way when it cannot read the device.
    let readable = async { tokio::fs::File::open(device).await?.read_exact(&mut [0; 512]).await };
    readable.await.with_context(|| format!("cannot read {}", device.display()))?;

    let mut blkid = Command::new(programs::find("blkid").context("blkid is not installed")?);
    let told = blkid.args(["--probe", "--output", "export"]).arg(device).stdin(Stdio::null()).output().await?;
    if told.status.code() == Some(NOTHING_FOUND) && told.stderr.is_empty() {
        return Ok(None);
    }
    let found = String::from_utf8_lossy(&told.stdout);
    let field = |name: &str| found.lines().find_map(|line| line.strip_prefix(name));
    ensure!(
        told.status.success(),
        "cannot tell what {} holds: {}",
        device.display(),
        String::from_utf8_lossy(&told.stderr)
    );
    match (field("TYPE="), field("PTTYPE=")) {
        (Some(kind), _) => Ok(Some(kind.into())),
        (None, Some(_)) => bail!("{} has a partition table: name one of its partitions", device.display()),
        // It has told only of the partition's own entry in its disk's table.
        (None, None) => Ok(None),
    }
}

async fn format(device: &str, kind: &str) -> Result<String> {
    ensure!(kind.chars().all(|c| c.is_ascii_alphanumeric()), "{kind:?} is not a type of file system");
    // No blocks are kept for root: the volume is the pod's alone.
    let options: &[&str] = if kind.starts_with("ext") { &["-m0"] } else { &[] };
    programs::output(&format!("mkfs.{kind}"), &[options, &[device]].concat(), "").await?;
    info!("formatted {device} as {kind}");
    Ok(kind.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_blank_disk_is_not_formatted_once_the_pod_has_used_it_or_if_it_is_read_only() {
        let (disk, blank) = (tempfile::NamedTempFile::new().unwrap(), vec![0; 4 << 20]);
        fs::write(&disk, &blank).unwrap();
        for (is_read_only, is_new, reason) in [(false, false, "no longer shows"), (true, true, "read-only")] {
            let refusal = make_ready(disk.path(), None, is_read_only, is_new).await.unwrap_err();
            assert!(refusal.to_string().contains(reason), "{refusal}");
            assert!(fs::read(&disk).unwrap() == blank);
        }
    }
}
