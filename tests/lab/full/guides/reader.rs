//! Follows a guide on lab hosts, at a terminal.

use std::collections::BTreeMap;
use std::fs;

use super::transcript::{Command, Step, as_seen, steps};
use crate::harness::{Cluster, Desk, Host, Lab, Outcome, Trait, eventually};

/// Each guide's whole output goes here, to be pasted into the guide when a message has changed.
const TRANSCRIPTS: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/guides");
const AT_A_TERMINAL: &str =
    "TERM=xterm script -qec 'stty cols 160 rows 50; cd; bash -eo pipefail /tmp/typed' /dev/null";

pub struct Reader {
    pub lab: Lab,
    pub desk: Desk,
    hosts: BTreeMap<String, Host>,
}

impl Reader {
    /// Only the desk can reach the registries so far.
    pub fn new() -> Self {
        let lab = Lab::new();
        let desk = Desk::new(&lab);
        lab.upstream(&[&desk.host]);
        Self { lab, desk, hosts: BTreeMap::new() }
    }

    /// Boots a host with systemd and sshd, but with no route to the registries and none of the lab's settings.
    pub fn boot_offline(&mut self, name: &str, number: u8, traits: &[Trait]) -> Host {
        let host = self.lab.host(name, number, &[traits, &[Trait::Systemd, Trait::Sshd]].concat());
        host.sh("mv /root/cluster.yaml /tmp/lab.yaml");
        self.desk.introduce(&host);
        self.hosts.insert(name.into(), host.clone());
        host
    }

    pub fn boot(&mut self, name: &str, number: u8, traits: &[Trait]) -> Host {
        let host = self.boot_offline(name, number, traits);
        self.lab.introduce_to_upstream(&host);
        host
    }

    pub fn host(&self, name: &str) -> &Host {
        self.hosts.get(name).unwrap_or_else(|| panic!("the test has booted no host {name}"))
    }

    /// `meanwhile` is called for each event that the guide tells of.
    pub fn follow(&mut self, guide: &str, mut meanwhile: impl FnMut(&mut Self)) {
        let text =
            fs::read_to_string(format!("{}/docs/guides/{guide}", env!("CARGO_MANIFEST_DIR"))).expect("the guide");
        let (steps, mut own_words, mut transcript) = (steps(&text), Vec::<(String, String)>::new(), String::new());
        assert!(steps.len() > 3, "{guide} has hardly any commands");
        fs::create_dir_all(TRANSCRIPTS).expect("a directory");
        let mut has_cluster = false;
        for step in steps {
            let Step::Command(command) = step else {
                meanwhile(self);
                continue;
            };
            let typed = own_words.iter().fold(command.text.clone(), |text, (shown, own)| text.replace(shown, own));
            let is_as_shown = |outcome: &Outcome| {
                outcome.succeeded() != command.is_shown_to_fail() && command.compare(&outcome.stdout).is_ok()
            };
            let is_final = |outcome: &Outcome| !command.only_looks() || is_as_shown(outcome);
            let outcome =
                eventually(&format!("{guide} is right: {command:?}"), || self.enter(&command, &typed), is_final);
            transcript += &format!("{}$ {typed}\n{}\n", command.host, outcome.stdout);
            fs::write(format!("{TRANSCRIPTS}/{guide}"), &transcript).expect("a transcript");
            let pairs = command.compare(&outcome.stdout);
            assert!(is_as_shown(&outcome), "{guide} is wrong about `{typed}`: {pairs:?}\n{outcome:?}");
            own_words.extend(pairs.into_iter().flatten());
            if typed.starts_with("nodectl init") || typed.starts_with("nodectl cluster apply") && !has_cluster {
                self.fit_kube_proxy();
                has_cluster = true;
            }
        }
    }

    /// The one setting that a new cluster needs in the lab: the size of the conntrack table belongs to the machine.
    pub fn fit_kube_proxy(&self) {
        let control = self.host("cp1");
        Cluster::on(control).edit("kube-proxy", "config.conf", "\nkind:", "\nconntrack: {maxPerCore: 0}\nkind:");
        control.sh("nodectl config apply --yes");
    }

    fn enter(&self, command: &Command, typed: &str) -> Outcome {
        let is_at_desk = command.host == "desk";
        let host = if is_at_desk { &self.desk.host } else { self.host(&command.host) };
        host.write("/tmp/typed", &format!("{typed}\n"));
        let mut outcome = if is_at_desk { self.desk.run(AT_A_TERMINAL) } else { host.run(AT_A_TERMINAL) };
        outcome.stdout = as_seen(&outcome.stdout);
        outcome
    }
}
