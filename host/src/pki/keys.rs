//! New keys, made ahead of need on every core.

use std::cell::RefCell;
use std::collections::VecDeque;

use anyhow::Result;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::pki::{Key, KeyAlgorithm};
use tokio::task::{JoinHandle, spawn_blocking};

pub struct KeySupply {
    algorithm: KeyAlgorithm,
    coming: RefCell<VecDeque<JoinHandle<Result<Key, Fault>>>>,
}

impl KeySupply {
    pub fn new(algorithm: KeyAlgorithm) -> Self {
        Self { algorithm, coming: RefCell::default() }
    }

    /// Starts on `count` keys. Too few only costs time later.
    pub fn prepare(&self, count: usize) {
        self.coming.borrow_mut().extend((0..count).map(|_| self.start()));
    }

    pub async fn take(&self) -> Result<Key> {
        let next = self.coming.borrow_mut().pop_front();
        Ok(next.unwrap_or_else(|| self.start()).await??)
    }

    fn start(&self) -> JoinHandle<Result<Key, Fault>> {
        let algorithm = self.algorithm;
        spawn_blocking(move || Key::generate(algorithm))
    }
}
