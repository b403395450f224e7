//! Tells in an event when the machine as a whole has run out of memory.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::os::unix::fs::OpenOptionsExt;

use rustix::fs::OFlags;
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tracing::warn;

use crate::api::Events;

/// The kernel gives one record for each read, and fails a read that is too short for it.
const LONGEST_RECORD: usize = 8192;

/// A host that is itself a container may not read the kernel's log. The agent works all the same.
pub async fn announce(events: &Events) {
    if let Err(error) = follow(events).await {
        warn!("there will be no SystemOOM events, as /dev/kmsg cannot be read: {error}");
    }
}

async fn follow(events: &Events) -> io::Result<()> {
    let mut log =
        OpenOptions::new().read(true).custom_flags(OFlags::NONBLOCK.bits().cast_signed()).open("/dev/kmsg")?;
    log.seek(SeekFrom::End(0))?;
    // SAFETY: a `File` stays open, and the same, for as long as the `AsyncFd` owns it.
    let log = unsafe { AsyncFd::register_with_interest(log, Interest::READABLE) }?;
    let mut record = vec![0; LONGEST_RECORD];
    loop {
        let length = match log.async_io(Interest::READABLE, |mut log: &File| log.read(&mut record)).await {
            Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
            // Records were overwritten before they had been read.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => continue,
            length => length?,
        };
        if let Some((name, pid)) = victim(&String::from_utf8_lossy(&record[..length])) {
            events.warning(
                events.node(),
                "SystemOOM",
                format!("System OOM encountered, victim process: {name}, pid: {pid}"),
            );
        }
    }
}

/// Its name and its id. One that was killed for its own cgroup's limit shows in its pod's status instead.
fn victim(record: &str) -> Option<(&str, &str)> {
    let (_, details) = record.split_once(";oom-kill:")?;
    let (_, task) = details.split_once(",global_oom,")?.1.split_once(",task=")?;
    let (name, rest) = task.rsplit_once(",pid=")?;
    Some((name, rest.split(',').next()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_kill_for_the_whole_machine_has_a_victim() {
        let record = |scope| {
            format!(
                "6,9,1,-;oom-kill:constraint=X,nodemask=(null),cpuset=/,mems_allowed=0,{scope},task_memcg=/a,task=a b,pid=7,uid=0\n"
            )
        };
        assert_eq!(victim(&record("global_oom")), Some(("a b", "7")));
        assert_eq!(victim(&record("oom_memcg=/a")), None);
    }
}
