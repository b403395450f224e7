//! New keys, made ahead of need on every core.

use std::cell::Cell;
use std::sync::Arc;
use std::thread::available_parallelism;

use anyhow::{Context, Result};
use nodectl_cluster::pki::{Key, KeyAlgorithm};
use tokio::sync::{Mutex, Semaphore, mpsc};
use tokio::task::spawn_blocking;

pub struct KeySupply {
    algorithm: KeyAlgorithm,
    /// One for each core. Made all at once, the first key would be there hardly sooner than the last.
    turns: Arc<Semaphore>,
    /// How many have been ordered beyond those that were asked for.
    spare: Cell<usize>,
    delivery: mpsc::UnboundedSender<Result<Key>>,
    made: Mutex<mpsc::UnboundedReceiver<Result<Key>>>,
}

impl KeySupply {
    pub fn new(algorithm: KeyAlgorithm) -> Self {
        let turns = Arc::new(Semaphore::new(available_parallelism().map_or(1, usize::from)));
        let (delivery, made) = mpsc::unbounded_channel();
        Self { algorithm, turns, spare: Cell::new(0), delivery, made: made.into() }
    }

    /// Starts on `count` keys. Too few only costs time later.
    pub fn prepare(&self, count: usize) {
        self.spare.update(|spare| spare + count);
        (0..count).for_each(|_| self.order());
    }

    /// Whichever is finished first, since the search for primes takes some keys much longer.
    pub async fn take(&self) -> Result<Key> {
        match self.spare.get().checked_sub(1) {
            Some(left) => self.spare.set(left),
            None => self.order(),
        }
        self.made.lock().await.recv().await.context("no key was made")?
    }

    fn order(&self) {
        let (algorithm, turns, delivery) = (self.algorithm, self.turns.clone(), self.delivery.clone());
        let make = async move {
            let _turn = turns.acquire().await?;
            Ok(spawn_blocking(move || Key::generate(algorithm)).await??)
        };
        tokio::spawn(async move { delivery.send(make.await).ok() });
    }
}
