//! The stock `kubelet.service`: driven as kubeadm does, or kept out of the embedded agent's way.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use nodectl_cluster::paths::KUBELET_CONFIG;
use tokio::time::{sleep, timeout};

use super::systemd;
use crate::durable;

pub(super) const KUBELET: &str = "kubelet";
const MASK: &str = "/dev/null";
/// A kubelet that has no configuration exits well within this.
const PROBATION: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KubeletState {
    /// There is no such unit, or no systemd.
    Absent,
    /// Stopped, or exiting again and again for want of a configuration, as it does on a host prepared for kubeadm.
    Idle,
    Working,
    Masked,
}

pub async fn kubelet_state() -> Result<KubeletState> {
    if !systemd::is_init() {
        return Ok(KubeletState::Absent);
    }
    let status = systemd::status(KUBELET).await?;
    Ok(match status.main_process() {
        Some(pid) if Path::new(KUBELET_CONFIG).exists() || stays_up(pid).await => KubeletState::Working,
        _ if status.is_masked() => KubeletState::Masked,
        _ if status.exists() => KubeletState::Idle,
        _ => KubeletState::Absent,
    })
}

/// Stops the kubelet and keeps it from starting, until [`unmask_kubelet`].
pub async fn mask_kubelet() -> Result<()> {
    mask(&systemd::unit_path(KUBELET)).context("cannot mask kubelet.service")?;
    systemd::reload().await?;
    systemd::stop(KUBELET).await
}

/// Undoes [`mask_kubelet`], and says whether there was anything to undo. Somebody else's mask stays.
pub async fn unmask_kubelet() -> Result<bool> {
    let changed = unmask(&systemd::unit_path(KUBELET)).context("cannot unmask kubelet.service")?;
    if changed && systemd::is_init() {
        systemd::reload().await?;
    }
    Ok(changed)
}

pub async fn restart_kubelet() -> Result<()> {
    ensure!(systemd::is_init(), "cannot start kubelet.service: systemd does not run this host");
    systemd::reload().await?;
    systemd::restart(KUBELET).await
}

pub async fn stop_kubelet() -> Result<()> {
    if systemd::is_init() && systemd::status(KUBELET).await?.is_up() {
        systemd::stop(KUBELET).await?;
    }
    Ok(())
}

async fn stays_up(pid: u32) -> bool {
    let process = PathBuf::from(format!("/proc/{pid}"));
    let ended = async {
        while process.exists() {
            sleep(Duration::from_millis(20)).await;
        }
    };
    timeout(PROBATION, ended).await.is_err()
}

/// Holds the unit that the mask displaced, or is empty if there was none. Either way it shows that the mask is ours.
fn displaced(unit: &Path) -> PathBuf {
    unit.with_extension("service.masked-by-nodectl")
}

fn is_mask(unit: &Path) -> bool {
    fs::read_link(unit).is_ok_and(|target| target == Path::new(MASK))
}

// `systemctl mask` refuses a unit that lies in /etc/systemd/system, where hand-made installations put it.
fn mask(unit: &Path) -> Result<()> {
    if is_mask(unit) {
        return Ok(());
    }
    let displaced = displaced(unit);
    if unit.symlink_metadata().is_ok() {
        fs::rename(unit, displaced)?;
    } else if displaced.symlink_metadata().is_err() {
        durable::write(displaced, "", durable::PUBLIC)?;
    }
    durable::link(unit, MASK)
}

fn unmask(unit: &Path) -> Result<bool> {
    let displaced = displaced(unit);
    let Ok(kept) = displaced.symlink_metadata() else {
        return Ok(false);
    };
    if is_mask(unit) {
        durable::remove(unit)?;
    }
    if kept.len() == 0 {
        durable::remove(displaced)?;
    } else {
        let (unit_name, kept_name) = (unit.display(), displaced.display());
        ensure!(unit.symlink_metadata().is_err(), "{unit_name} is newer than {kept_name}: delete one of them");
        fs::rename(&displaced, unit)?;
    }
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scratch_unit() -> (tempfile::TempDir, PathBuf) {
        let scratch = tempfile::tempdir().unwrap();
        let unit = scratch.path().join("kubelet.service");
        (scratch, unit)
    }

    #[test]
    fn a_hand_made_unit_survives_being_masked_twice() {
        let (scratch, unit) = scratch_unit();
        fs::write(&unit, "[Service]").unwrap();
        mask(&unit).unwrap();
        mask(&unit).unwrap();
        assert!(is_mask(&unit));
        assert!(unmask(&unit).unwrap());
        assert_eq!(fs::read_to_string(&unit).unwrap(), "[Service]");
        assert_eq!(fs::read_dir(&scratch).unwrap().count(), 1);
    }

    #[test]
    fn masking_a_packaged_unit_leaves_no_trace() {
        let (scratch, unit) = scratch_unit();
        mask(&unit).unwrap();
        assert!(is_mask(&unit));
        assert!(unmask(&unit).unwrap());
        assert_eq!(fs::read_dir(&scratch).unwrap().count(), 0);
    }

    #[test]
    fn the_administrators_own_mask_stays() {
        let (_scratch, unit) = scratch_unit();
        durable::link(&unit, MASK).unwrap();
        mask(&unit).unwrap();
        assert!(!unmask(&unit).unwrap());
        assert!(is_mask(&unit));
    }

    #[test]
    fn a_unit_written_over_our_mask_is_not_lost() {
        let (_scratch, unit) = scratch_unit();
        fs::write(&unit, "old").unwrap();
        mask(&unit).unwrap();
        durable::write(&unit, "new", durable::PUBLIC).unwrap();
        assert!(unmask(&unit).is_err());
        assert_eq!(fs::read_to_string(&unit).unwrap(), "new");
        assert_eq!(fs::read_to_string(displaced(&unit)).unwrap(), "old");
    }

    #[test]
    fn a_stored_marker_shows_that_the_mask_is_ours() {
        let (scratch, unit) = scratch_unit();
        let stored = include_str!("../../../testdata/stored/kubelet.service.masked-by-nodectl");
        fs::write(scratch.path().join("kubelet.service.masked-by-nodectl"), stored).unwrap();
        durable::link(&unit, MASK).unwrap();
        assert!(unmask(&unit).unwrap());
        assert_eq!(fs::read_dir(&scratch).unwrap().count(), 0);
    }
}
