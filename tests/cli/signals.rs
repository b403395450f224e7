//! Pipes as input, and commands that are told to stop while they wait for one.

use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::Child;
use std::thread::sleep;
use std::time::Duration;

use rustix::fs::{CWD, Mode, mkfifoat};
use rustix::process::{Pid, Signal, kill_process};

use crate::root::{CONFIGURATION, Outcome, Root};

fn named_pipe(root: &Root) -> PathBuf {
    let path = root.path("").with_file_name("pipe");
    mkfifoat(CWD, &path, Mode::RWXU).expect("a named pipe");
    path
}

fn until(nodectl: &mut Child, is_so: impl Fn(&Path) -> bool) {
    while !is_so(Path::new(&format!("/proc/{}", nodectl.id()))) {
        assert_eq!(nodectl.try_wait().expect("a status"), None, "nodectl has ended");
        sleep(Duration::from_millis(10));
    }
}

fn until_it_has_open(nodectl: &mut Child, file: &Path) {
    until(nodectl, |process| {
        let mut descriptors = fs::read_dir(process.join("fd")).into_iter().flatten().flatten();
        descriptors.any(|descriptor| descriptor.path().read_link().is_ok_and(|target| target == file))
    });
}

fn send(nodectl: &Child, signal: Signal) {
    kill_process(Pid::from_child(nodectl), signal).expect("a process to signal");
}

#[test]
fn a_pipe_is_read_to_its_end_whenever_its_writer_comes() {
    let root = Root::new();
    let mut nodectl = root.start(&[], "config validate --config /dev/stdin");
    nodectl.stdin.take().unwrap().write_all(CONFIGURATION.as_bytes()).unwrap();
    assert_eq!(Outcome::of(nodectl).success().stdout, "ok\n");

    let (pipe, mut nodectl) = (named_pipe(&root), root.start(&[], "config validate --config pipe"));
    until_it_has_open(&mut nodectl, &pipe);
    fs::write(pipe, format!("{CONFIGURATION}#{}\nlast: 1", "-".repeat(1 << 20))).unwrap();
    Outcome::of(nodectl).refusal(&["last is not a field"]);
}

#[test]
fn one_signal_ends_the_wait_for_a_pipe() {
    let root = Root::new();
    let pipe = named_pipe(&root);
    for (words, signal) in [
        ("init --config pipe", Signal::TERM),
        ("token list --kubeconfig pipe", Signal::INT),
        ("config apply --config pipe", Signal::HUP),
        ("join phase kubelet-start --discovery-file pipe --dry-run", Signal::TERM),
    ] {
        let mut nodectl = root.start(&[], words);
        until_it_has_open(&mut nodectl, &pipe);
        send(&nodectl, signal);
        Outcome::of(nodectl).interruption();
    }
}

#[test]
fn under_nohup_a_lost_terminal_stops_nothing() {
    let root = Root::new();
    let (pipe, mut nodectl) = (named_pipe(&root), root.start_under_nohup("config validate --config pipe"));
    until_it_has_open(&mut nodectl, &pipe);
    let mut writer = fs::File::create(pipe).unwrap();
    send(&nodectl, Signal::HUP);
    // Time for it to stop, if it would.
    sleep(Duration::from_millis(300));
    writer.write_all(CONFIGURATION.as_bytes()).expect("nodectl still reads");
    drop(writer);
    assert_eq!(Outcome::of(nodectl).success().stdout, "ok\n");
}

#[test]
fn one_signal_ends_a_command_that_is_stuck() {
    let root = Root::new();
    // It prints more than a pipe holds.
    let mut nodectl = root.start(&[], "completion bash");
    let mut unread = nodectl.stdout.take().unwrap();
    unread.read_exact(&mut [0]).unwrap();
    send(&nodectl, Signal::TERM);
    Outcome::of(nodectl).interruption();
}
