//! Why ssh failed, and what the operator can do about it.

use std::time::Duration;

use nodectl_cluster::config::SshDestination;
use nodectl_cluster::fault::Fault;

/// The status with which ssh tells of its own failures.
const OF_SSH: i32 = 255;
const LINES_SHOWN: usize = 6;

pub fn to_open(destination: &SshDestination, code: Option<i32>, complaint: &str) -> Fault {
    let (by_hand, says) = (by_hand(destination), |words: &str| complaint.contains(words));
    let (message, help) = match code {
        Some(OF_SSH) if says("IDENTIFICATION HAS CHANGED") => {
            ("its host key has changed", format!("find out why; `{by_hand}` says how to forget the old key"))
        }
        Some(OF_SSH) if says("Host key verification failed") => {
            ("its host key is not known", format!("run `{by_hand}` once, check the fingerprint, and accept it"))
        }
        Some(OF_SSH) if says("Permission denied") => (
            "ssh is not let in",
            format!("`{by_hand}` must work with no question: use a key, with ssh-agent if it has a passphrase"),
        ),
        Some(OF_SSH) => ("it is unreachable over ssh", format!("see that it is up, and that `{by_hand}` works")),
        _ if says("sudo") => {
            ("cannot become root", "log in as root, or let this user run sudo with no password".into())
        }
        _ => (
            "cannot run commands on it",
            format!("`{by_hand}` must give a shell, and root must be able to write to /var/lib"),
        ),
    };
    Fault::new(message).evidence(last_lines(complaint)).help(help)
}

pub fn to_answer(destination: &SshDestination, limit: Duration) -> Fault {
    Fault::new(format!("it has not answered over ssh within {} s", limit.as_secs()))
        .help(format!("see that `{}` works with no question, at any jump host too", by_hand(destination)))
}

pub fn to_run(code: Option<i32>, complaint: &str) -> Fault {
    let fault = match code {
        Some(OF_SSH) | None => {
            Fault::new("the connection was lost").help("once it is back, run the same command again")
        }
        Some(code) => Fault::new(format!("a command exited with code {code}")),
    };
    fault.evidence(last_lines(complaint))
}

fn by_hand(SshDestination { user, host, port }: &SshDestination) -> String {
    let (port, user) = (port.map(|port| format!("-p {port} ")), user.as_ref().map(|user| format!("{user}@")));
    format!("ssh {}{}{host}", port.unwrap_or_default(), user.unwrap_or_default())
}

/// A host's text must not drive the operator's terminal.
fn last_lines(complaint: &str) -> Vec<String> {
    let lines: Vec<_> =
        complaint.lines().map(|line| line.replace(char::is_control, "")).filter(|it| !it.is_empty()).collect();
    lines[lines.len().saturating_sub(LINES_SHOWN)..].into()
}
