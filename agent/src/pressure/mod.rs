//! Keeps the node from running out of memory, disk and process ids.
//!
//! Looking at the node's [`supplies`] costs a few small reads. Pods are measured only once the [`tracker`] finds a
//! threshold crossed, and [`relief`] then frees what is unused before it evicts the pod that [`ranking`] puts first.

mod images;
mod notice;
mod ranking;
mod relief;
mod supplies;
mod tracker;
mod usage;

use std::collections::BTreeSet;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{Fuse, FusedFuture};
use k8s_openapi::api::core::v1::ContainerImage;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use self::images::Collector;
use self::supplies::Gauges;
use self::tracker::Tracker;
use crate::allocation::{Pressure, Pressures};
use crate::{Agent, logs};

const LOOK_INTERVAL: Duration = Duration::from_secs(2);
/// A new agent must first learn of its pods, or it would rank only some and take their images for unused.
const WARM_UP: Duration = Duration::from_secs(10);

/// What the Node's status and admission need to know. Each is `None` until it has been found out.
#[derive(Default)]
pub struct State {
    conditions: watch::Sender<Pressures>,
    images: watch::Sender<Option<Vec<ContainerImage>>>,
}

impl State {
    pub fn conditions(&self) -> BTreeSet<Pressure> {
        self.conditions.borrow().clone().unwrap_or_default()
    }

    /// Waits for the first look, so that a restart does not show a node that is short as sound.
    pub async fn follow_conditions(&self) -> watch::Receiver<Option<BTreeSet<Pressure>>> {
        let mut conditions = self.conditions.subscribe();
        conditions.wait_for(Option::is_some).await.ok();
        conditions
    }

    pub fn images(&self) -> Option<Vec<ContainerImage>> {
        self.images.borrow().clone()
    }
}

pub async fn run(agent: Arc<Agent>) -> anyhow::Result<()> {
    let (gauges, collector) = (Gauges::new(&agent), Collector::new(&agent));
    tokio::join!(
        keep_watch(&agent, &gauges, &collector),
        collector.run(&gauges),
        logs::keep_rotating(&agent.runtime, &agent.settings.logs),
    );
    Ok(())
}

/// Relieves one breach at a time, and goes on looking meanwhile.
async fn keep_watch(agent: &Arc<Agent>, gauges: &Gauges<'_>, collector: &Collector<'_>) {
    let mut tracker = Tracker::new(agent.settings.eviction_rules(), agent.settings.eviction.transition_period);
    let (started, mut relief, mut is_relief_hard) = (Instant::now(), pin!(Fuse::terminated()), false);
    loop {
        let disks = gauges.disks().await;
        let breach = tracker.update(|signal| gauges.read(signal, &disks), Instant::now());
        let conditions = Some(tracker.conditions(Instant::now()));
        agent.pressure.conditions.send_if_modified(|known| std::mem::replace(known, conditions) != *known);

        // A hard threshold does not wait for a pod that a soft one has given time to stop.
        if let Some(breach) = breach.filter(|_| started.elapsed() >= WARM_UP)
            && (relief.is_terminated() || (breach.rule.is_hard() && !is_relief_hard))
        {
            is_relief_hard = breach.rule.is_hard();
            relief.set(Box::pin(relief::relieve(agent, gauges, collector, breach)).fuse());
        }
        tokio::select! {
            () = sleep(LOOK_INTERVAL) => {}
            () = &mut relief => {}
        }
    }
}
