//! What the runtime's own configuration says, so that nobody has to repeat it in ours.

use std::path::PathBuf;

use nodectl_cluster::config::RuntimeSocket;
use nodectl_cluster::kubelet::CgroupDriver;
use serde_json::Value;

use super::containerd::Configuration;
use super::{Error, Result, Runtime, cri};

/// Each field is `None` where the runtime does not tell.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Settings {
    pub cgroup_driver: Option<CgroupDriver>,
    pub sandbox_image: Option<String>,
    pub snapshotter: Option<String>,
    pub cni_config_dir: Option<PathBuf>,
    pub cni_bin_dirs: Option<Vec<PathBuf>>,
}

impl Runtime {
    pub async fn settings(&self) -> Result<Settings> {
        let status = self.call("status", self.service().status(cri::StatusRequest { verbose: true })).await?;
        let config = status.info.get("config").and_then(|text| serde_json::from_str(text).ok());
        let mut settings = Settings::from_containerd(&config.unwrap_or_default());
        settings.cgroup_driver = self.announced_cgroup_driver().await?.or(settings.cgroup_driver);
        Ok(settings)
    }

    /// The same, with what containerd 2 leaves out taken from its configuration. That runs a program.
    pub async fn all_settings(&self) -> Result<Settings> {
        let mut settings = self.settings().await?;
        if settings.sandbox_image.is_none()
            && self.version().await?.runtime_name == "containerd"
            && let Some(configuration) = Configuration::of(self.endpoint.trim_start_matches("unix://")).await
        {
            settings.sandbox_image = configuration.sandbox_image();
            settings.snapshotter = settings.snapshotter.or_else(|| configuration.snapshotter());
        }
        Ok(settings)
    }

    /// The one that a kubelet would be told, and would use in place of its own. containerd tells from version 2.
    pub async fn announced_cgroup_driver(&self) -> Result<Option<CgroupDriver>> {
        match self.call("runtime_config", self.service().runtime_config(cri::Nothing {})).await {
            Ok(response) => Ok(response.linux.map(|linux| match linux.cgroup_driver() {
                cri::CgroupDriver::Systemd => CgroupDriver::Systemd,
                cri::CgroupDriver::Cgroupfs => CgroupDriver::Cgroupfs,
            })),
            Err(Error::Unimplemented(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

impl Settings {
    /// The image that the runtime starts each pod from, if it tells or, being containerd, has it in its configuration.
    pub async fn find_sandbox_image(&self, is_containerd: bool) -> Option<String> {
        match &self.sandbox_image {
            None if is_containerd => Configuration::of(RuntimeSocket::default().path()).await?.sandbox_image(),
            told => told.clone(),
        }
    }

    fn from_containerd(config: &Value) -> Self {
        let text = |value: &Value| value.as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        let (containerd, cni) = (&config["containerd"], &config["cni"]);
        let handler = containerd["defaultRuntimeName"].as_str().and_then(|name| containerd["runtimes"].get(name));
        let listed = cni["binDirs"].as_array().into_iter().flatten();
        let bin_dirs: Vec<_> = listed.chain([&cni["binDir"]]).filter_map(text).map(PathBuf::from).collect();
        Self {
            cgroup_driver: handler.map(|handler| match handler["options"]["SystemdCgroup"].as_bool() {
                Some(true) => CgroupDriver::Systemd,
                Some(false) | None => CgroupDriver::Cgroupfs,
            }),
            sandbox_image: text(&config["sandboxImage"]),
            snapshotter: text(&containerd["snapshotter"]),
            cni_config_dir: text(&cni["confDir"]).map(PathBuf::from),
            cni_bin_dirs: (!bin_dirs.is_empty()).then_some(bin_dirs),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_default_handler_decides_the_cgroup_driver() {
        let runtimes = json!({"runc": {"options": null}, "crun": {"options": {"SystemdCgroup": true}}});
        for (name, driver) in [("runc", CgroupDriver::Cgroupfs), ("crun", CgroupDriver::Systemd)] {
            let config = json!({"containerd": {"defaultRuntimeName": name, "runtimes": runtimes}});
            assert_eq!(Settings::from_containerd(&config).cgroup_driver, Some(driver));
        }
    }

    #[test]
    fn cni_directories_come_in_either_form() {
        let dirs = |cni| Settings::from_containerd(&json!({"cni": cni})).cni_bin_dirs;
        assert_eq!(dirs(json!({"binDir": "/a"})), Some(vec!["/a".into()]));
        assert_eq!(dirs(json!({"binDir": "", "binDirs": ["/a", "/b"]})), Some(vec!["/a".into(), "/b".into()]));
    }

    #[test]
    fn another_runtime_tells_nothing() {
        assert_eq!(Settings::from_containerd(&Value::Null), Settings::default());
    }
}
