//! Enforces NetworkPolicy on the built-in network. Its rules stay in force when the agent or the API server is away.

mod compile;
mod gate;
mod model;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use futures::StreamExt;
use futures::stream::{self, BoxStream};
use kube::runtime::watcher::Config;
use nodectl_host::netfilter::{self, Table};
use nodectl_host::pod_network::{Attachment, POLICY_TABLE, clearance};
use tokio::sync::{Mutex, Notify, watch};
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep_until};

use self::compile::{Cluster, compile};
use self::gate::Cleared;
use self::model::{Key, Labels, Pod, Policy};
use crate::api::{Api, Change, WatchOptions};
use crate::backoff::Backoff;
use crate::cluster_settings::retry_pause;
use crate::network::{Enforcement, Scope};
use crate::waiting::{changed, found};

/// How soon the rules are back after something else has flushed them.
const CHECK: Duration = Duration::from_secs(2);
/// After a round, changes gather for this many times its length, so that a busy cluster costs a fifth of a core at most.
const REST_FACTOR: u32 = 4;
const LONGEST_REST: Duration = Duration::from_millis(300);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
const ON_POD_NETWORK: &str = "spec.hostNetwork=false,status.phase!=Succeeded,status.phase!=Failed";
/// Whole objects are large, and a page of them is the most that is ever in memory.
const PAGE: u32 = 100;
const UNREAD: &str = "the agent has not read them, or their pods, from the API server";

pub async fn enforce(api: Api, mut enforcement: watch::Receiver<Enforcement>) {
    let is_off = |it: &Enforcement| (*it == Enforcement::Off).then_some(());
    loop {
        let (cleared, arrivals) = (watch::Sender::new(Cleared::Nobody(UNREAD.into())), Notify::new());
        let enforcer = Enforcer { api: &api, enforcement: enforcement.clone(), cleared: &cleared, arrivals: &arrivals };
        tokio::select! {
            biased;
            () = found(&mut enforcement, is_off) => {}
            () = gate::serve(&cleared, &arrivals) => {}
            () = Box::pin(enforcer.run()) => {}
        }
        Backoff::new("cannot lift the network policies").until(lift).await;
        found(&mut enforcement, |it| is_off(it).is_none().then_some(())).await;
    }
}

async fn lift() -> Result<()> {
    in_turn(|| netfilter::remove_table(POLICY_TABLE).and_then(|()| clearance::require(false))).await
}

/// A write goes on when its caller is dropped, and must not overtake the next.
async fn in_turn<T: Send + 'static>(write: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    static KERNEL: Mutex<()> = Mutex::const_new(());
    let turn = KERNEL.lock().await;
    spawn_blocking(move || write().inspect(|_| drop(turn))).await?
}

struct Enforcer<'a> {
    api: &'a Api,
    enforcement: watch::Receiver<Enforcement>,
    cleared: &'a watch::Sender<Cleared>,
    arrivals: &'a Notify,
}

/// Each part is absent until it has been read whole, and the kernel's rules stay as they are until then.
#[derive(Default)]
struct View {
    policies: Option<BTreeMap<Key, Policy>>,
    namespaces: Option<BTreeMap<Box<str>, Labels>>,
    pods: Option<BTreeMap<Key, Pod>>,
}

/// What the kernel has.
#[derive(Default)]
enum InForce {
    #[default]
    Unknown,
    Nothing,
    Table(Table),
}

impl Enforcer<'_> {
    async fn run(mut self) {
        let scope_of = |it: &Enforcement| if let Enforcement::On(scope) = it { Some(scope.clone()) } else { None };
        let mut scope = found(&mut self.enforcement, scope_of).await;
        let mut policies = self.watch(Config::default(), model::policy);
        let (mut namespaces, mut pods) = (stream::pending().boxed(), stream::pending().boxed());
        let (mut view, mut in_force, mut has_policies) = (View::default(), InForce::default(), false);
        let mut backoff = Backoff::new("cannot enforce the network policies");
        let (mut is_due, mut rested, mut next_check) = (false, Instant::now(), Instant::now());
        loop {
            is_due |= tokio::select! {
                Some(change) = policies.next() => change.record_in(&mut view.policies),
                Some(change) = namespaces.next() => Change::record_in(change, &mut view.namespaces),
                Some(change) = pods.next() => Change::record_in(change, &mut view.pods),
                () = self.arrivals.notified(), if has_policies => true,
                () = changed(&mut self.enforcement) => {
                    scope = scope_of(&self.enforcement.borrow()).unwrap_or(scope);
                    true
                }
                () = sleep_until(next_check), if matches!(in_force, InForce::Table(_)) => {
                    next_check = Instant::now() + CHECK;
                    in_force.is_lost()
                }
                () = sleep_until(rested), if is_due => {
                    let began = Instant::now();
                    let outcome = self.converge(&view, &scope, &mut in_force).await;
                    is_due = outcome.is_err();
                    rested = Instant::now() + match outcome {
                        Ok(()) => {
                            backoff.reset();
                            LONGEST_REST.min(began.elapsed() * REST_FACTOR)
                        }
                        Err(error) => {
                            self.cleared.send_replace(Cleared::Nobody(format!("{error:#}")));
                            backoff.failed(&error)
                        }
                    };
                    false
                }
            };
            // A cluster with no policies pays for no watch of pods.
            if has_policies != view.policies.as_ref().is_some_and(|all| !all.is_empty()) {
                has_policies = !has_policies;
                (view.namespaces, view.pods) = (None, None);
                (namespaces, pods) = (stream::pending().boxed(), stream::pending().boxed());
                if has_policies {
                    self.cleared.send_replace(Cleared::Nobody(UNREAD.into()));
                    namespaces = self.watch(Config::default(), model::namespace);
                    pods = self.watch(Config::default().fields(ON_POD_NETWORK), model::pod);
                }
            }
        }
    }

    async fn converge(&self, view: &View, scope: &Scope, in_force: &mut InForce) -> Result<()> {
        let Some(policies) = &view.policies else { return Ok(()) };
        if policies.is_empty() {
            lift().await?;
            *in_force = InForce::Nothing;
            self.cleared.send_replace(Cleared::Everybody);
            return Ok(());
        }
        clearance::require(true)?;
        let Some((namespaces, pods)) = view.namespaces.as_ref().zip(view.pods.as_ref()) else { return Ok(()) };
        let compiled = compile(&Cluster { policies, namespaces, pods }, &Attachment::all()?, scope);
        // After a failure nothing is known, and the next try writes the whole table.
        let old = std::mem::take(in_force);
        *in_force = in_turn(|| old.change_to(compiled.table)).await?;
        self.cleared.send_replace(Cleared::These(compiled.cleared));
        Ok(())
    }

    fn watch<K, T: Send + 'static>(&self, config: Config, keep: fn(K) -> T) -> BoxStream<'static, Change<T>>
    where
        K: kube::Resource<DynamicType = ()> + Clone + serde::de::DeserializeOwned + std::fmt::Debug + Send + 'static,
    {
        // After an outage, a new pod must not be heard of long before the policy that was made just ahead of it.
        let pause = |error: &_, failing_for| retry_pause(error, failing_for).min(LONGEST_PAUSE);
        let complaint = format!("cannot read {} for the network policies", K::plural(&()));
        self.api.follow_on(WatchOptions { config: config.page_size(PAGE), keep, complaint, pause }, kube::Api::all)
    }
}

impl InForce {
    fn change_to(self, new: Option<Table>) -> Result<Self> {
        match (self, &new) {
            (Self::Nothing, None) => {}
            (_, None) => netfilter::remove_table(POLICY_TABLE)?,
            (Self::Table(old), Some(new)) if old == *new => {}
            (Self::Table(old), Some(new)) => new.update(&old)?,
            (_, Some(new)) => new.replace()?,
        }
        Ok(new.map_or(Self::Nothing, Self::Table))
    }

    /// Whether the table has just turned out to be gone.
    fn is_lost(&mut self) -> bool {
        let is_lost = matches!(self, Self::Table(table) if !table.is_in_force().unwrap_or(false));
        if is_lost {
            *self = Self::Unknown;
        }
        is_lost
    }
}
