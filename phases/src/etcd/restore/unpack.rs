//! Makes a member's data from the snapshot, beside the data that is there.

use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use nodectl_cluster::fault::Fault;
use nodectl_host::etcd_data::Staging;
use nodectl_host::runtime::Runtime;
use nodectl_host::services::{self, KubeletState};
use tokio::task::spawn_blocking;

use super::Restore;
use crate::etcd::storage;

/// For a clock that is far behind.
const BLIND_JUMP: i64 = 1_000_000_000;
const UNCHANGED: &str = "nothing has been changed; the disk must have room for the data twice";

impl Restore<'_> {
    /// With etcd's own tool, of the version that will run on the data, unless the image has none.
    pub(super) async fn unpack(&self, runtime: &Runtime) -> Result<Staging> {
        self.step.note("unpacking etcd's data");
        runtime.remove_errands().await?;
        let staging = Staging::new(&self.data)?;
        let (snapshot, target) = (staging.path().join("etcd.db"), staging.target());
        self.source.extract(snapshot.clone()).await?;

        let flag = |name| self.etcd.flag(name).with_context(|| format!("etcd's manifest has no --{name}"));
        let (name, urls) = (flag("name")?.to_owned(), flag("initial-advertise-peer-urls")?.to_owned());
        let revision = self.contents.summary.revision.max(0);
        let jump = jump(revision, Timestamp::now());
        let alone: Vec<_> = urls.split(',').map(|url| format!("{name}={url}")).collect();
        let command =
            ["etcdutl", "snapshot", "restore", &snapshot.to_string_lossy(), "--mark-compacted"].map(String::from);
        let flags = [
            format!("--data-dir={}", target.display()),
            format!("--name={name}"),
            format!("--initial-cluster={}", alone.join(",")),
            format!("--initial-advertise-peer-urls={urls}"),
            // A new id for the cluster, so that no earlier member can take part in it.
            format!("--initial-cluster-token={}", Timestamp::now()),
            format!("--bump-revision={jump}"),
        ];
        let etcdutl = self.run_if_present(runtime, [&command[..], &flags].concat(), staging.path());
        if !self.without_kubelet(etcdutl).await? {
            self.step.note(format!("{} has no etcdutl, so nodectl makes the member's data", self.etcd.image()));
            let restore = move || storage::restore(&snapshot, &target, &name, &urls, revision.saturating_add(jump));
            let failed = |error| Fault::new(format!("cannot restore the snapshot's etcd.db: {error:#}"));
            spawn_blocking(restore).await?.map_err(|error| failed(error).help(UNCHANGED))?;
        }
        Ok(staging)
    }

    /// Says whether etcd's image has the program.
    async fn run_if_present(&self, runtime: &Runtime, command: Vec<String>, directory: &Path) -> Result<bool> {
        let image = self.etcd.image();
        let evidence = match runtime.run_once(image, command, directory).await {
            Ok(finished) if finished.code == 0 => return Ok(true),
            Ok(finished) => finished.last_words,
            // In runc's words, and in crun's.
            Err(error) if error.to_string().contains("not found in $PATH") => return Ok(false),
            Err(error) => vec![error.to_string()],
        };
        let fault = Fault::new(format!("etcdutl from {image} cannot restore the snapshot"));
        Err(fault.evidence(evidence).help(UNCHANGED).into())
    }

    /// The stock kubelet kills a container that is not its own. Its pods keep running meanwhile.
    async fn without_kubelet<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        if services::kubelet_state().await? != KubeletState::Working {
            return work.await;
        }
        let stopped = Fault::new("the kubelet is stopped").help("restore again, or run `systemctl start kubelet`");
        let work = async {
            services::stop_kubelet().await?;
            let outcome = work.await;
            services::restart_kubelet().await.map(|()| outcome)
        };
        self.warn_if_unfinished(stopped, work).await?
    }
}

/// Nodes have seen revisions later than the snapshot's, and would wait for etcd to get there again. So the revision
/// becomes the time in microseconds, which is ahead of all that etcd has written, also after an earlier restore.
fn jump(revision: i64, now: Timestamp) -> i64 {
    Some(now.as_microsecond().saturating_sub(revision)).filter(|&jump| jump > 0).unwrap_or(BLIND_JUMP)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_restore_ends_ahead_of_the_one_before() {
        let restored = |revision, second| revision + jump(revision, Timestamp::from_second(second).unwrap());
        let (monday, tuesday, now) = (1_000, 900_000, 1_800_000_000);
        let first = restored(tuesday, now);
        let second = restored(monday, now + 60);
        let third = restored(second + 500, now + 120);
        let revisions = [tuesday, first, second, third, restored(tuesday, now + 180)];
        assert!(revisions.windows(2).all(|pair| pair[1] - pair[0] > 1_000_000), "{revisions:?}");
        assert!(restored(third, 0) > third);
    }
}
