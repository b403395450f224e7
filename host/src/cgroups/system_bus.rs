//! systemd's manager, over the system bus.
//!
//! systemd's own socket is of no use here: its messages name a sender that zbus takes for invalid.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures::TryStreamExt;
use serde::Serialize;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;
use zbus::message::Type;
use zbus::{Connection, DynamicType, MatchRule, Message, MessageStream, ObjectPath, Variant};

const NAME: &str = "org.freedesktop.systemd1";
const PATH: &str = "/org/freedesktop/systemd1";
const INTERFACE: &str = "org.freedesktop.systemd1.Manager";
const LIMIT: Duration = Duration::from_secs(120);

/// The bus allows a user only so many connections, and the runtime needs some of root's.
static CONNECTIONS: Semaphore = Semaphore::const_new(8);

/// It lasts for one change, so nothing has to notice that the bus was restarted.
pub struct Manager {
    connection: Connection,
    _turn: SemaphorePermit<'static>,
}

impl Manager {
    /// `None` on a machine that has no system bus.
    pub async fn connect() -> Option<Self> {
        let turn = CONNECTIONS.acquire().await.ok()?;
        let connection = timeout(LIMIT, Box::pin(Connection::system())).await.ok()?.ok()?;
        Some(Self { connection, _turn: turn })
    }

    /// Calls `StartUnit` or `StopUnit`, and waits for the job to end.
    pub async fn run_job(&self, method: &str, unit: &str) -> Result<()> {
        let exchange = async {
            let rule =
                MatchRule::builder().msg_type(Type::Signal).sender(NAME).member("JobRemoved").arg(2, unit).build()?;
            let mut ends = MessageStream::for_match_rule(rule, &self.connection, None).await?;
            let reply = self.call(method, &(unit, "replace")).await?.body();
            let job: ObjectPath = reply.deserialize()?;
            loop {
                let end = ends.try_next().await?.context("the system bus has closed the connection")?.body();
                let (_, ended, _, result): (u32, ObjectPath, &str, &str) = end.deserialize()?;
                if ended == job {
                    ensure!(result == "done", "systemd's job for {unit} has ended as {result:?}");
                    return Ok(());
                }
            }
        };
        timeout(LIMIT, Box::pin(exchange)).await.with_context(|| format!("systemd's job for {unit} does not end"))?
    }

    /// They last until the machine restarts. `None` is no limit.
    pub async fn set_properties(&self, unit: &str, properties: &[(&str, Option<i64>)]) -> Result<()> {
        let number = |value: Option<i64>| Variant::from(value.map_or(u64::MAX, i64::unsigned_abs));
        let properties: Vec<_> = properties.iter().map(|&(name, value)| (name, number(value))).collect();
        self.call("SetUnitProperties", &(unit, true, properties)).await.map(drop)
    }

    async fn call(&self, method: &str, arguments: &(impl Serialize + DynamicType)) -> Result<Message> {
        let call = Box::pin(self.connection.call_method(Some(NAME), PATH, Some(INTERFACE), method, arguments));
        let answer = timeout(LIMIT, call).await.with_context(|| format!("systemd does not answer {method}"))?;
        answer.with_context(|| format!("systemd refuses {method}"))
    }
}
