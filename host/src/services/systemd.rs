//! Services under systemd.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Service, unit_file};
use crate::{durable, programs};

pub(super) fn is_init() -> bool {
    Path::new("/run/systemd/system").is_dir()
}

/// Where the administrator's unit of this name is, which wins over a package's.
pub(super) fn unit_path(name: &str) -> PathBuf {
    Path::new("/etc/systemd/system").join(unit(name))
}

/// A unit's properties, as `systemctl show` prints them.
pub(super) struct Status(String);

impl Status {
    fn get(&self, property: &str) -> &str {
        self.0.lines().find_map(|line| line.strip_prefix(property)?.strip_prefix('=')).unwrap_or_default()
    }

    pub(super) fn exists(&self) -> bool {
        self.get("LoadState") != "not-found"
    }

    pub(super) fn is_masked(&self) -> bool {
        self.get("LoadState") == "masked"
    }

    pub(super) fn is_up(&self) -> bool {
        matches!(self.get("ActiveState"), "active" | "activating" | "reloading")
    }

    pub(super) fn main_process(&self) -> Option<u32> {
        self.get("MainPID").parse().ok().filter(|&pid| pid != 0)
    }

    pub(super) fn restarts(&self) -> u64 {
        self.get("NRestarts").parse().unwrap_or(0)
    }

    pub(super) fn runs_only_until_reboot(&self) -> bool {
        self.is_up() && self.get("UnitFileState") == "disabled"
    }

    fn runs_as_written(&self) -> bool {
        self.is_up() && self.get("UnitFileState") == "enabled" && self.get("NeedDaemonReload") == "no"
    }
}

pub(super) async fn status(name: &str) -> Result<Status> {
    let properties = "--property=LoadState,ActiveState,UnitFileState,NeedDaemonReload,MainPID,NRestarts";
    systemctl(&["show", properties, &unit(name)]).await.map(Status)
}

/// Says whether it had to start the service.
pub(super) async fn install(service: &Service) -> Result<bool> {
    let (path, text) = (unit_path(service.name), unit_file::render(service)?);
    if !fs::read_to_string(&path).is_ok_and(|present| present == text) {
        // The CIS benchmark wants this mode.
        durable::write(&path, text, durable::PRIVATE)?;
    } else if status(service.name).await?.runs_as_written() {
        return Ok(false);
    }
    // Enabling also makes systemd read the file.
    systemctl(&["enable", &unit(service.name)]).await?;
    restart(service.name).await.map(|()| true)
}

pub(super) async fn uninstall(name: &str) -> Result<()> {
    let status = status(name).await?;
    if status.exists() {
        systemctl(&["disable", "--no-reload", "--now", &unit(name)]).await?;
    } else if status.is_up() {
        stop(name).await?;
    }
    if durable::remove(unit_path(name))? {
        reload().await?;
    }
    Ok(())
}

pub(super) async fn enable_and_start(name: &str) -> Result<()> {
    systemctl(&["enable", "--now", &unit(name)]).await.map(drop)
}

pub(super) async fn restart(name: &str) -> Result<()> {
    systemctl(&["restart", &unit(name)]).await.map(drop)
}

pub(super) async fn stop(name: &str) -> Result<()> {
    systemctl(&["stop", &unit(name)]).await.map(drop)
}

pub(super) async fn reload() -> Result<()> {
    systemctl(&["daemon-reload"]).await.map(drop)
}

pub(super) async fn journal(name: &str, lines: usize) -> Result<String> {
    // `--unit` would add systemd's own lines about each restart, which crowd out the cause.
    let arguments =
        ["--quiet", "--output=cat", "--lines", &lines.to_string(), &format!("_SYSTEMD_UNIT={}", unit(name))];
    programs::output("journalctl", &arguments, "").await
}

async fn systemctl(arguments: &[&str]) -> Result<String> {
    programs::output("systemctl", arguments, "").await
}

fn unit(name: &str) -> String {
    format!("{name}.service")
}
