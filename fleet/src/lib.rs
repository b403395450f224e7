//! `nodectl cluster`: many machines from one file. It asks the hosts over ssh, makes a plan, and has nodectl's ordinary
//! commands carry that out on each.

mod apply;
mod documents;
pub mod far_end;
mod kubeconfig;
mod listing;
mod look;
pub mod plan;
mod program;
pub mod protocol;
mod remote;
mod reset;
mod ssh;
pub mod status;
mod wanted;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use futures::future::join_all;
use futures::{StreamExt, stream};
use nodectl_cluster::config::SshDestination;
use nodectl_cluster::duration::Duration;
use nodectl_cluster::fault::Faults;
use nodectl_host::files::Files;
use nodectl_phases::bundle::Bundle;
use nodectl_phases::request::Request;
use nodectl_phases::runner::{Event, Step};
use tempfile::TempDir;

use crate::program::Programs;
use crate::remote::Remote;
use crate::wanted::Wanted;

/// So many hosts are worked on at once, at most.
const AT_ONCE: usize = 32;

/// What the operator asked for, beside the file.
pub struct Order {
    pub request: Request,
    /// The file's directory, in which its relative paths begin.
    pub directory: PathBuf,
    /// Builds of nodectl for the hosts, beside this one.
    pub programs: Vec<PathBuf>,
    pub prunes: bool,
    /// How many workers are changed at once. Unset, it is a tenth of them.
    pub batch_size: Option<usize>,
    pub drain_timeout: Duration,
}

/// Hears what happens on a host, or with `None` what concerns them all.
pub type Observer = Rc<dyn Fn(Option<&str>, Event)>;

pub struct Fleet {
    order: Order,
    wanted: Wanted,
    bundle: Option<Bundle>,
    programs: Rc<Programs>,
    observer: Observer,
    step: Step,
    /// In the order of the file.
    listed: Vec<Rc<Remote>>,
    /// Those of the nodes that are to be removed.
    unlisted: RefCell<Vec<Rc<Remote>>>,
    /// For ssh's sockets.
    sockets: TempDir,
}

impl Fleet {
    /// Reads what the file names on this machine. It reaches no host yet.
    pub fn new(order: Order, observer: Observer) -> Result<Self> {
        let heard = observer.clone();
        let step = Step::new(move |event| heard(None, event));
        let wanted = Wanted::of(&order.request.configuration, |patches| {
            wanted::read_patches(&order.directory.join(patches), &step)
        })?;
        let open = |path: &Path| Bundle::open_for_any_machine(&Files::default(), path);
        let mut fleet = Self {
            bundle: order.request.options.bundle.as_deref().map(open).transpose()?,
            programs: Rc::new(Programs::open(&order.programs)?),
            sockets: ssh::socket_directory()?,
            listed: Vec::new(),
            unlisted: RefCell::default(),
            order,
            wanted,
            observer,
            step,
        };
        fleet.listed =
            fleet.wanted.hosts.iter().zip(0..).map(|(host, number)| fleet.remote(&host.ssh, number)).collect();
        Ok(fleet)
    }

    /// Ends the connections, which takes away what was copied for this run.
    pub async fn close(&self) {
        let unlisted = self.unlisted.take();
        join_all(self.listed.iter().chain(&unlisted).map(|remote| remote.close())).await;
    }

    /// What was under way when the run was stopped.
    pub fn unfinished(&self) -> Faults {
        Faults(self.listed.iter().chain(&*self.unlisted.borrow()).filter_map(|remote| remote.unfinished()).collect())
    }

    fn remote(&self, destination: &SshDestination, number: usize) -> Rc<Remote> {
        let (observer, label) = (self.observer.clone(), destination.to_string());
        let step = Step::new(move |event| observer(Some(&label), event));
        let socket = self.sockets.path().join(number.to_string());
        Rc::new(Remote::new(destination.clone(), socket, self.programs.clone(), step))
    }
}

/// The outcome of each, in their order. One that fails does not stop the others.
async fn each<T>(work: impl IntoIterator<Item = impl Future<Output = T>>) -> Vec<T> {
    let numbered = work.into_iter().enumerate().map(async |(index, one)| (index, one.await));
    let mut outcomes: Vec<_> = stream::iter(numbered).buffer_unordered(AT_ONCE).collect().await;
    outcomes.sort_by_key(|(index, _)| *index);
    outcomes.into_iter().map(|(_, outcome)| outcome).collect()
}

/// Their values, or else every fault.
fn all<T>(outcomes: impl IntoIterator<Item = Result<T, Faults>>) -> Result<Vec<T>, Faults> {
    let mut faults = Faults::default();
    let values =
        outcomes.into_iter().filter_map(|outcome| outcome.map_err(|found| faults.extend(found.0)).ok()).collect();
    faults.into_result().map(|()| values)
}
