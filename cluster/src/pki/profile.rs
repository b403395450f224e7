//! What a certificate must say, and how one falls short of that.

use std::collections::BTreeSet;
use std::fmt;

use super::Certificate;
use crate::access::{ADMINISTRATORS, MASTERS, NODES};
use crate::names::{Host, NodeName};

/// To Kubernetes, the common name is a user and the organizations are its groups.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subject {
    pub common_name: String,
    pub organizations: BTreeSet<String>,
}

impl Subject {
    pub fn new(common_name: impl Into<String>, organizations: &[&str]) -> Self {
        Self { common_name: common_name.into(), organizations: organizations.iter().map(|&name| name.into()).collect() }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.organizations.iter().try_for_each(|name| write!(f, "O={name}, "))?;
        write!(f, "CN={}", self.common_name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Server,
    Client,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Profile {
    pub subject: Subject,
    pub usages: Vec<Usage>,
    pub hosts: BTreeSet<Host>,
}

impl Profile {
    pub fn client(subject: Subject) -> Self {
        Self { subject, usages: vec![Usage::Client], hosts: BTreeSet::new() }
    }

    pub fn server(subject: Subject, hosts: impl IntoIterator<Item = Host>) -> Self {
        Self { subject, usages: vec![Usage::Server], hosts: hosts.into_iter().collect() }
    }

    pub fn node_client(node: &NodeName) -> Self {
        Self::client(Subject::new(node.user(), &[NODES]))
    }

    /// Each way in which `certificate` is not good for this profile. It may be good for more.
    pub fn shortfalls(&self, certificate: &Certificate) -> Vec<String> {
        let mut shortfalls = Vec::new();
        let found = certificate.profile();
        // Only a client is known by its subject; a server is known by its hosts.
        let groups = &found.subject.organizations;
        let is_in = |group: &String| groups.contains(group) || group == ADMINISTRATORS && groups.contains(MASTERS);
        let same_identity =
            found.subject.common_name == self.subject.common_name && self.subject.organizations.iter().all(is_in);
        if self.usages == [Usage::Client] && !same_identity {
            shortfalls.push(format!("has the subject {} where {} is needed", found.subject, self.subject));
        }
        for usage in self.usages.iter().filter(|usage| !found.usages.contains(usage)) {
            shortfalls.push(match usage {
                Usage::Server => "lacks the usage serverAuth".into(),
                Usage::Client => "lacks the usage clientAuth".into(),
            });
        }
        let missing: Vec<_> = self.hosts.iter().filter(|host| !found.covers(host)).map(Host::to_string).collect();
        if !missing.is_empty() {
            shortfalls.push(format!("is not valid for {}", missing.join(", ")));
        }
        shortfalls
    }

    pub fn covers(&self, host: &Host) -> bool {
        let wildcard = match host {
            Host::Name(name) => name.split_once('.').map(|(_, domain)| Host::Name(format!("*.{domain}"))),
            Host::Address(_) => None,
        };
        self.hosts.contains(host) || wildcard.is_some_and(|wildcard| self.hosts.contains(&wildcard))
    }
}
