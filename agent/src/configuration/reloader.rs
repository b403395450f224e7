//! Follows edits to the configuration, and holds on to the last one that the agent started with.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use tokio::sync::watch;
use tokio::time::sleep;
use tracing::{info, warn};

use super::text::flag_files;
use super::{Configuration, Options, Status, Text, demands, directory};
use crate::file_watch::FileWatch;

/// The files must read the same twice this far apart: half a file may be valid, and the two are written in turn.
const SETTLE: Duration = Duration::from_millis(250);

pub struct Reloader {
    options: Options,
    /// Where the last known good one is stored.
    copy: PathBuf,
    files: FileWatch,
    /// So that a look at the files which was cut short is taken up again at once.
    is_reading: bool,
    good: Option<Configuration>,
    /// One that the agent could not start with, and why. To try it again would interrupt the agent again.
    failed: Option<(Text, String)>,
    status: watch::Sender<Status>,
}

impl Reloader {
    pub fn new(options: &Options, copy: PathBuf) -> Self {
        let files = FileWatch::new(flag_files(&options.flags_file).into_iter().chain([&*options.config]));
        let restored = copy.exists().then(|| Configuration::parse(Text::restore(&copy)?, options)).transpose();
        let restored = restored.inspect_err(|error| warn!("there is no last known good configuration: {error:#}"));
        let good = restored.ok().flatten().filter(|good| good.text.path == options.config);
        let status = Status { last_known_good: good.as_ref().map(|good| good.text.checksum()), ..Status::default() };
        Self {
            options: options.clone(),
            copy,
            files,
            is_reading: false,
            good,
            failed: None,
            status: watch::Sender::new(status),
        }
    }

    pub fn status(&self) -> watch::Receiver<Status> {
        self.status.subscribe()
    }

    /// What the files say, or else the last known good one.
    pub async fn first(&mut self) -> Result<Configuration> {
        match (self.assign(Text::read(&self.options)).await, &self.good) {
            (Ok(assigned), _) => Ok(assigned),
            (Err(error), Some(good)) => {
                self.report(&error);
                Ok(good.clone())
            }
            (Err(error), None) => Err(error),
        }
    }

    /// Waits for a sound edit that means something else than `running`.
    pub async fn edited(&mut self, running: &Configuration) -> Configuration {
        loop {
            if !self.is_reading && self.files.saved_within(running.settings.file_check_frequency).await {
                self.failed = None;
            }
            self.is_reading = true;
            let assigned = self.assign(self.read_settled().await).await;
            self.is_reading = false;
            match assigned {
                Ok(edited) if !edited.means_the_same_as(running) => {
                    info!("the configuration has changed: starting anew with it");
                    return edited;
                }
                // Only a start shows that it is good, and `running` may still be starting.
                Ok(same) if self.good.as_ref().is_some_and(|good| good.means_the_same_as(&same)) => self.keep(same),
                Ok(_) => {}
                Err(error) => self.report(&error),
            }
        }
    }

    /// The agent has started with it.
    pub fn confirm(&mut self, started: &Configuration) {
        started.warnings.iter().for_each(|warning| warn!("{warning}"));
        self.keep(started.clone());
    }

    /// The agent could not start with it. Returns what to start with instead, if there is anything.
    pub fn fall_back(&mut self, failed: &Configuration, error: anyhow::Error) -> Result<Configuration> {
        let Some(good) = self.good.clone().filter(|good| !good.means_the_same_as(failed)) else { return Err(error) };
        self.report(&error);
        self.failed = Some((failed.text.clone(), format!("{error:#}")));
        Ok(good)
    }

    async fn read_settled(&self) -> Result<Text> {
        let mut text = Text::read(&self.options);
        while text.as_ref().ok().map(Text::checksum) != self.status.borrow().assigned {
            sleep(SETTLE).await;
            let earlier = std::mem::replace(&mut text, Text::read(&self.options));
            if earlier.ok().as_ref() == text.as_ref().ok() {
                break;
            }
        }
        text
    }

    /// Takes note of what the files hold, and finds whatever is wrong with it short of a start.
    async fn assign(&self, text: Result<Text>) -> Result<Configuration> {
        self.status.send_modify(|status| status.assigned = text.as_ref().ok().map(Text::checksum));
        let assigned = Configuration::parse(text?, &self.options)?;
        if let Some((_, why)) = self.failed.as_ref().filter(|(failed, _)| *failed == assigned.text) {
            bail!("{why}");
        }
        if let Some(good) = &self.good {
            let (old, new) = (&good.name, &assigned.name);
            ensure!(old == new, "an edit cannot rename the node from {old} to {new}: see --hostname-override");
            demands::check_newly_named(&assigned.settings, &good.settings).await?;
            directory::check_edit(&assigned.flags, &good.flags)?;
        }
        Ok(assigned)
    }

    fn keep(&mut self, active: Configuration) {
        let checksum = Some(active.text.checksum());
        let mut status = Status { active: checksum.clone(), ..self.status.borrow().clone() };
        if status.last_known_good != checksum {
            // A full disk must not keep the agent from freeing it. The next look at the files tries again.
            match active.text.store(&self.copy) {
                Ok(()) => status.last_known_good = checksum,
                Err(error) => warn!("cannot keep the configuration as the last known good one: {error:#}"),
            }
        }
        status.error.take_if(|_| status.assigned == status.active);
        self.status.send_replace(status);
        self.good = Some(active);
    }

    fn report(&self, error: &anyhow::Error) {
        let error = format!("{error:#}");
        if self.status.borrow().error.as_ref() != Some(&error) {
            warn!("keeping to the last known good configuration: {error}");
            self.status.send_modify(|status| status.error = Some(error));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use anyhow::anyhow;
    use tempfile::TempDir;

    use super::*;

    struct Node(TempDir);

    impl Node {
        /// One that has started with `maxPods: 1`.
        async fn started() -> (Self, Reloader, Configuration) {
            let node = Self(tempfile::tempdir().unwrap());
            node.write("maxPods: 1");
            let mut reloader = node.reloader("config.yaml");
            let first = reloader.first().await.unwrap();
            reloader.confirm(&first);
            (node, reloader, first)
        }

        fn write(&self, config: &str) {
            fs::write(self.0.path().join("config.yaml"), config).unwrap();
        }

        fn reloader(&self, config: &str) -> Reloader {
            let [config, flags_file, kubeconfig, bootstrap_kubeconfig, copy] =
                [config, "flags", "own", "bootstrap", "copy"].map(|name| self.0.path().join(name));
            fs::write(&flags_file, "KUBELET_KUBEADM_ARGS=--hostname-override=n").unwrap();
            Reloader::new(
                &Options { config, flags_file, kubeconfig, bootstrap_kubeconfig, beside_kubelet: false },
                copy,
            )
        }
    }

    /// The status once `holds` is true of it. The reloader must not ask for a new start meanwhile.
    async fn settles(reloader: &mut Reloader, running: &Configuration, holds: impl Fn(&Status) -> bool) -> Status {
        let mut status = reloader.status();
        tokio::select! {
            edited = reloader.edited(running) => panic!("started anew with {:?}", edited.text),
            status = status.wait_for(holds) => status.unwrap().clone(),
        }
    }

    #[tokio::test]
    async fn a_bad_edit_changes_nothing_also_across_a_restart() {
        for (edit, cause) in [
            ("", "must be a map"),
            ("maxPods: [", "config.yaml"),
            ("maxPods: many", "maxPods"),
            ("cgroupsPerQOS: false", "enforceNodeAllocatable"),
            ("staticPodPath: /no/such/directory", "staticPodPath"),
            ("podLogsDir: /dev/null", "podLogsDir"),
            ("authentication: {x509: {clientCAFile: /dev/null}}", "clientCAFile"),
            ("containerRuntimeEndpoint: unix:///no/such/socket", "containerRuntimeEndpoint"),
        ] {
            let (node, mut reloader, first) = Node::started().await;
            node.write(edit);
            let status = settles(&mut reloader, &first, |status| status.error.is_some()).await;
            assert!(status.error.as_ref().unwrap().contains(cause), "{status:?}");
            assert!(status.assigned != status.active && status.active == status.last_known_good, "{status:?}");

            let mut restarted = node.reloader("config.yaml");
            let second = restarted.first().await.unwrap();
            restarted.confirm(&second);
            assert_eq!((second.settings.max_pods, &*restarted.status().borrow()), (1, &status));
        }
    }

    #[tokio::test]
    async fn an_edit_that_does_not_start_is_given_up_for_the_last_one_that_did() {
        let (node, mut reloader, first) = Node::started().await;
        node.write("maxPods: 2");
        let second = reloader.edited(&first).await;
        reloader.confirm(&second);
        node.write("maxPods: 3");
        let third = reloader.edited(&second).await;
        let instead = reloader.fall_back(&third, anyhow!("no port")).unwrap();
        assert_eq!([&second, &third, &instead].map(|it| it.settings.max_pods), [2, 3, 2]);
        assert!(reloader.fall_back(&instead, anyhow!("no port")).is_err());
    }

    #[tokio::test]
    async fn an_edit_that_is_taken_back_with_a_comment_needs_no_new_start() {
        let (node, mut reloader, first) = Node::started().await;
        node.write("maxPods: many");
        settles(&mut reloader, &first, |status| status.error.is_some()).await;
        node.write("maxPods: 1 # as before");
        let status = settles(&mut reloader, &first, |status| status.error.is_none()).await;
        assert_eq!([&status.active, &status.last_known_good], [&status.assigned; 2]);
    }

    #[tokio::test]
    async fn an_edit_neither_drops_the_static_pods_nor_renames_the_node() {
        let (node, mut reloader, first) = Node::started().await;
        node.write(&format!("staticPodPath: {}", node.0.path().display()));
        let second = reloader.edited(&first).await;
        reloader.confirm(&second);
        let says = |words| move |status: &Status| status.error.as_ref().is_some_and(|error| error.contains(words));
        node.write("staticPodpath: /etc");
        settles(&mut reloader, &second, says("still has manifests")).await;
        fs::write(node.0.path().join("flags"), "KUBELET_KUBEADM_ARGS=--hostname-override=other").unwrap();
        settles(&mut reloader, &second, says("from n to other")).await;
    }

    #[tokio::test]
    async fn the_copy_of_one_file_does_not_stand_in_for_another() {
        let (node, ..) = Node::started().await;
        assert!(node.reloader("other.yaml").first().await.is_err());
    }
}
