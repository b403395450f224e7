//! Notes each call as a line of `calls` in the driver's home, and misbehaves as other files there say:
//!
//! - `fail-CALL` holds the gRPC code with which that call is refused;
//! - while `hold-CALL` exists, that call does its work and then does not answer.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use serde::Serialize;
use serde_json::json;
use tokio::time::sleep;
use tonic::{Code, Status};

pub struct Journal {
    home: PathBuf,
    instance: String,
    calls: File,
    /// The volumes with a call under way.
    busy: Arc<Mutex<HashSet<String>>>,
}

impl Journal {
    pub fn new(home: &Path, instance: &str) -> io::Result<Self> {
        fs::create_dir_all(home)?;
        let calls = File::options().create(true).append(true).open(home.join("calls"))?;
        Ok(Self { home: home.into(), instance: instance.into(), calls, busy: Arc::default() })
    }

    pub fn note(&self, call: &str, request: &impl Serialize) -> io::Result<()> {
        let mut entry = json!(request);
        (entry["call"], entry["instance"]) = (call.into(), self.instance.as_str().into());
        (&self.calls).write_all(format!("{entry}\n").as_bytes())
    }

    /// A call that changes a volume. One that meets another is noted as `Overlap`, and refused.
    pub async fn operate(
        &self,
        call: &str,
        volume: &str,
        request: &impl Serialize,
        work: impl FnOnce() -> anyhow::Result<()>,
    ) -> tonic::Result<()> {
        if !self.busy.lock().unwrap_or_else(PoisonError::into_inner).insert(volume.into()) {
            self.note("Overlap", request)?;
            return Err(Status::aborted("another call is under way"));
        }
        let outcome = match fs::read_to_string(self.home.join(format!("fail-{call}"))) {
            Ok(code) => Err(Status::new(Code::from_bytes(code.trim().as_bytes()), "as the test wishes")),
            Err(_) => work().map_err(|error| Status::internal(format!("{error:#}"))),
        };
        let noted = self.note(call, request);
        let (hold, busy, volume) = (self.home.join(format!("hold-{call}")), self.busy.clone(), volume.to_owned());
        // As in a real driver, the call goes on when its caller has hung up.
        let rest = tokio::spawn(async move {
            while hold.exists() {
                sleep(Duration::from_millis(20)).await;
            }
            busy.lock().unwrap_or_else(PoisonError::into_inner).remove(&volume);
        });
        rest.await.map_err(io::Error::from).and(noted)?;
        outcome
    }
}
