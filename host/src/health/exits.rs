//! How a component's containers ended, and what they said last.

use jiff::{SignedDuration, Timestamp};
use nodectl_cluster::access::SYSTEM_NAMESPACE;

use crate::files;
use crate::runtime::cri::{Container, ContainerState, ContainerStatus};
use crate::runtime::{Error, Runtime, labels};

const LOG_TAIL_BYTES: u64 = 64 << 10;

/// How a container ended.
pub struct Exit {
    pub code: i32,
    pub tries: u32,
    pub at: Timestamp,
    /// None if the runtime could not start its program.
    pub ran: Option<SignedDuration>,
    pub last_words: Vec<String>,
}

/// The containers of this name in a static pod in `kube-system`, the oldest first.
pub async fn containers_of(runtime: &Runtime, pod: &str, container: &str) -> Result<Vec<Container>, Error> {
    let wanted =
        [(labels::POD_NAMESPACE, SYSTEM_NAMESPACE), (labels::POD_NAME, pod), (labels::CONTAINER_NAME, container)];
    let mut containers = runtime.containers(&wanted).await?;
    containers.sort_by_key(|container| container.created_at);
    Ok(containers)
}

/// How it ended, unless it still runs.
pub async fn exit_of(runtime: &Runtime, container: &Container) -> Option<Exit> {
    if container.state() != ContainerState::ContainerExited {
        return None;
    }
    let status = runtime.container_status(&container.id).await.ok()?;
    Some(Exit {
        code: status.exit_code,
        tries: container.metadata.as_ref().map_or(0, |metadata| metadata.attempt) + 1,
        at: Timestamp::from_nanosecond(status.finished_at.into()).ok()?,
        ran: (status.reason != "StartError")
            .then(|| SignedDuration::from_nanos(status.finished_at.saturating_sub(status.started_at))),
        last_words: last_words(&status),
    })
}

/// The end of a container's log, or else what the runtime says of it.
pub fn last_words(status: &ContainerStatus) -> Vec<String> {
    let logged = telling_lines(&files::end_of(&status.log_path, LOG_TAIL_BYTES).unwrap_or_default());
    if logged.is_empty() { status.message.lines().map(String::from).collect() } else { logged }
}

/// The last lines of a CRI log; or the one complaint, which a page of usage or other noise may surround.
fn telling_lines(log: &str) -> Vec<String> {
    let lines: Vec<&str> =
        log.lines().filter_map(|line| line.splitn(4, ' ').nth(3)).filter(|text| !text.is_empty()).collect();
    let is_complaint = |line: &&str| {
        ["Error: ", "flag provided but", "invalid value"].iter().any(|start| line.starts_with(start))
            || line.contains(r#"] "command failed" "#)
    };
    let telling = match lines.iter().rposition(is_complaint) {
        Some(index) => &lines[index..=index],
        None => &lines[lines.len().saturating_sub(5)..],
    };
    telling.iter().map(|line| line.chars().take(400).collect()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_complaint_about_a_flag_is_not_lost_in_the_usage() {
        let log = |lines: &[&str]| {
            lines.iter().map(|line| format!("2030-01-01T00:00:00Z stderr F {line}\n")).collect::<String>()
        };
        assert_eq!(telling_lines(&log(&["1", "2", "3", "4", "5", "6", ""])), ["2", "3", "4", "5", "6"]);
        let complaint = "flag provided but not defined: -x";
        assert_eq!(telling_lines(&log(&[complaint, "Usage:", "1", "2", "3", "4", "5"])), [complaint]);
    }
}
