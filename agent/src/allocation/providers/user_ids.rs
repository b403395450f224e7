//! A range of the host's ids for each pod that has a user namespace of its own.

use std::ops::Range;

use super::{Provider, Shortage};
use crate::allocation::ALLOCATION_FAILED;
use crate::pod::assignment::IdRange;
use crate::pod::{Failure, Grant};

pub struct UserIds {
    /// Or why there is none, which concerns only the pods that need it.
    pub pool: Result<Range<u64>, String>,
    pub per_pod: u32,
}

impl Default for UserIds {
    fn default() -> Self {
        Self { pool: Ok(0..0), per_pod: 1 }
    }
}

impl Provider for UserIds {
    fn allocate(&self, grant: &mut Grant, others: &[&Grant]) -> Vec<Shortage> {
        if grant.pod.spec.host_users != Some(false) || grant.assignment.user_ids.is_some() {
            return Vec::new();
        }
        let free = self.pool.clone().and_then(|pool| {
            self.first_free(pool, others).ok_or_else(|| "all ids for user namespaces are in use".into())
        });
        grant.assignment.user_ids = free.clone().ok();
        Vec::from_iter(free.err().map(|why| Shortage::Essential(Failure::new(ALLOCATION_FAILED, why))))
    }
}

impl UserIds {
    /// A range from before a change of `idsPerPod` may have any length.
    fn first_free(&self, pool: Range<u64>, others: &[&Grant]) -> Option<IdRange> {
        let taken: Vec<_> = others.iter().filter_map(|other| other.assignment.user_ids).collect();
        let starts = pool.clone().step_by(self.per_pod as usize).map_while(|first| first.try_into().ok());
        let mut ranges =
            starts.map(|first| IdRange { first, length: self.per_pod }).take_while(|it| it.end() <= pool.end);
        ranges.find(|it| taken.iter().all(|other| other.end() <= it.first.into() || it.end() <= other.first.into()))
    }
}
