//! The calls that a stand-in has had, and what is to become of the next ones.

use std::collections::{HashMap, HashSet, VecDeque};

use tokio::sync::watch;
use tonic::{Code, Status};

#[derive(Clone, Default)]
pub struct Calls(watch::Sender<Script>);

#[derive(Default)]
struct Script {
    log: Vec<String>,
    held: HashSet<&'static str>,
    failures: HashMap<&'static str, VecDeque<Code>>,
}

impl Calls {
    /// Calls of this method get no answer until it is released.
    pub fn hold(&self, method: &'static str) {
        self.0.send_modify(|script| _ = script.held.insert(method));
    }

    pub fn release(&self, method: &str) {
        self.0.send_modify(|script| _ = script.held.remove(method));
    }

    /// The next calls of this method fail with these codes, and have no effect.
    pub fn fail(&self, method: &'static str, codes: &[Code]) {
        self.0.send_modify(|script| _ = script.failures.insert(method, codes.iter().copied().collect()));
    }

    /// The calls of these methods, in their order.
    pub fn of(&self, methods: &[&str]) -> Vec<String> {
        self.0.borrow().log.iter().filter(|call| methods.contains(&call.as_str())).cloned().collect()
    }

    pub fn count(&self, method: &str) -> usize {
        self.of(&[method]).len()
    }

    pub async fn until(&self, method: &str, count: usize) {
        let has_come = |script: &Script| script.log.iter().filter(|call| *call == method).count() >= count;
        self.0.subscribe().wait_for(has_come).await.unwrap();
    }

    pub(super) async fn enter(&self, method: &str) -> Result<(), Status> {
        let mut failure = None;
        self.0.send_modify(|script| {
            script.log.push(method.into());
            failure = script.failures.get_mut(method).and_then(VecDeque::pop_front);
        });
        self.0.subscribe().wait_for(|script| !script.held.contains(method)).await.unwrap();
        failure.map_or(Ok(()), |code| Err(Status::new(code, "as the test asked")))
    }
}
