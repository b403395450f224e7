//! The agent's own process: spared by the OOM killer, and with descriptors enough for every pod.

use std::fs;

use nodectl_cluster::kubelet::Settings;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tracing::warn;

/// A host that is itself a container may forbid both. The agent works all the same.
pub fn prepare_process(settings: &Settings) {
    if let Err(error) = fs::write("/proc/self/oom_score_adj", settings.oom_score_adj.to_string()) {
        warn!("cannot apply oomScoreAdj {}: {error}", settings.oom_score_adj);
    }
    let wanted = Some(settings.max_open_files);
    if let Err(error) = setrlimit(Resource::Nofile, Rlimit { current: wanted, maximum: wanted }) {
        let maximum = getrlimit(Resource::Nofile).maximum;
        let outcome = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
        let fallback = if outcome.is_ok() { "the hard limit" } else { "the inherited limit" };
        warn!("cannot apply maxOpenFiles {}: {error}; keeping to {fallback}", settings.max_open_files);
    }
}
