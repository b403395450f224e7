//! Has systemd start, limit and stop a slice, over D-Bus.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures::TryStreamExt;
use serde::Serialize;
use tokio::time::timeout;
use zbus::message::Type;
use zbus::{Connection, Message, MessageStream, connection};
use zbus::{DynamicType, ObjectPath, Variant};

/// systemd's own socket, as `systemctl` uses it: it is there on a machine with no D-Bus daemon too.
const ADDRESS: &str = "unix:path=/run/systemd/private";
const LIMIT: Duration = Duration::from_secs(120);

/// What systemd takes for no limit.
pub const INFINITY: u64 = u64::MAX;

/// The properties last until the machine restarts.
pub async fn start_with(unit: &str, properties: &[(&str, u64)]) -> Result<()> {
    let properties: Vec<_> = properties.iter().map(|&(name, value)| (name, Variant::from(value))).collect();
    with_manager(async |manager| {
        manager.run_job("StartUnit", unit).await?;
        manager.call("SetUnitProperties", &(unit, true, properties)).await.map(drop)
    })
    .await
}

pub async fn stop(unit: &str) -> Result<()> {
    with_manager(async |manager| manager.run_job("StopUnit", unit).await).await
}

/// A connection hears of every unit's every change and ends when systemd is upgraded, so none is kept.
async fn with_manager(work: impl AsyncFnOnce(&mut Manager) -> Result<()>) -> Result<()> {
    let exchange = async {
        let messages = connection::Builder::address(ADDRESS).p2p().build_message_stream().await;
        work(&mut Manager(messages.with_context(|| format!("cannot reach systemd at {ADDRESS}"))?)).await
    };
    timeout(LIMIT, Box::pin(exchange)).await.context("systemd does not answer")?
}

/// Replies and signals are read from one stream, so that a job's end cannot be missed or hold up a reply.
struct Manager(MessageStream);

impl Manager {
    async fn run_job(&mut self, method: &str, unit: &str) -> Result<()> {
        let reply = self.call(method, &(unit, "replace")).await?.body();
        let job: ObjectPath = reply.deserialize()?;
        loop {
            let signal =
                self.next(|message| message.header().member().is_some_and(|name| name == "JobRemoved")).await?.body();
            let (_, ended, _, result): (u32, ObjectPath, &str, &str) = signal.deserialize()?;
            if ended == job {
                ensure!(result == "done", "systemd's job for {unit} has ended as {result:?}");
                return Ok(());
            }
        }
    }

    async fn call(&mut self, method: &str, arguments: &(impl Serialize + DynamicType)) -> Result<Message> {
        let request = Message::method_call("/org/freedesktop/systemd1", method);
        let request = request.interface("org.freedesktop.systemd1.Manager").build(arguments)?;
        Connection::from(&self.0).send(&request).await?;
        let serial = request.primary_header().serial_num();
        let reply = self.next(|message| message.header().reply_serial() == Some(serial)).await?;
        match reply.message_type() {
            Type::Error => Err(zbus::Error::from(reply)).with_context(|| format!("systemd refuses {method}")),
            _ => Ok(reply),
        }
    }

    async fn next(&mut self, is_wanted: impl Fn(&Message) -> bool) -> Result<Message> {
        loop {
            let message = self.0.try_next().await?.context("systemd has closed the connection")?;
            if is_wanted(&message) {
                return Ok(message);
            }
        }
    }
}
