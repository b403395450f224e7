//! systemd-logind, which lets a program delay a shutdown and tells it when one begins.

use std::time::Duration;

use anyhow::{Context, Result};
use futures::TryStreamExt;
use nodectl_cluster::paths::LOGIND_SETTINGS;
use nodectl_host::durable::PUBLIC;
use nodectl_host::files::Files;
use tokio::time::sleep;
use zbus::message::Type;
use zbus::{Connection, MatchRule, MessageStream, OwnedFd, Variant};

const NAME: &str = "org.freedesktop.login1";
const PATH: &str = "/org/freedesktop/login1";
const INTERFACE: &str = "org.freedesktop.login1.Manager";
/// logind takes its new settings a moment after the signal, and does not say when.
const RELOAD_LOOKS: u32 = 20;
const RELOAD_PAUSE: Duration = Duration::from_millis(250);

pub struct Logind {
    bus: Connection,
    announcements: MessageStream,
}

/// A shutdown waits until this is dropped, or for logind's longest delay.
pub struct DelayLock(#[expect(dead_code, reason = "the lock lasts while the descriptor is open")] OwnedFd);

impl Logind {
    pub async fn connect() -> Result<Self> {
        let bus = Connection::system().await.context("cannot reach the system bus")?;
        let rule = MatchRule::builder().msg_type(Type::Signal).sender(NAME).member("PrepareForShutdown").build()?;
        Ok(Self { announcements: MessageStream::for_match_rule(rule, &bus, None).await?, bus })
    }

    /// Raises logind's longest delay to `wanted` if need be, and gives what it then is.
    pub async fn allow_delay(&self, wanted: Duration) -> Result<Duration> {
        if self.longest_delay().await? < wanted {
            let seconds = wanted.as_millis().div_ceil(1000);
            let text = format!(
                "# Written by nodectl's agent, and deleted by `nodectl reset`.\n[Login]\nInhibitDelayMaxSec={seconds}\n"
            );
            Files::default().write(LOGIND_SETTINGS, text, PUBLIC)?;
            let reload = ("systemd-logind.service", "main", rustix::process::Signal::HUP.as_raw());
            let (systemd, manager) = (Some("org.freedesktop.systemd1"), Some("org.freedesktop.systemd1.Manager"));
            self.bus.call_method(systemd, "/org/freedesktop/systemd1", manager, "KillUnit", &reload).await?;
        }
        for _ in 0..RELOAD_LOOKS {
            if self.longest_delay().await? >= wanted {
                break;
            }
            sleep(RELOAD_PAUSE).await;
        }
        self.longest_delay().await
    }

    pub async fn delay(&self) -> Result<DelayLock> {
        let what = ("shutdown", "nodectl", "The node's pods need time to stop", "delay");
        let reply = self.bus.call_method(Some(NAME), PATH, Some(INTERFACE), "Inhibit", &what).await?;
        Ok(DelayLock(reply.body().deserialize()?))
    }

    /// Waits until a shutdown begins, or until one is called off.
    pub async fn until_shutting_down(&mut self, wanted: bool) -> Result<()> {
        loop {
            let signal = self.announcements.try_next().await?.context("the system bus has closed the connection")?;
            if signal.body().deserialize::<bool>()? == wanted {
                return Ok(());
            }
        }
    }

    async fn longest_delay(&self) -> Result<Duration> {
        let (properties, name) = (Some("org.freedesktop.DBus.Properties"), (INTERFACE, "InhibitDelayMaxUSec"));
        let body = self.bus.call_method(Some(NAME), PATH, properties, "Get", &name).await?.body();
        Ok(Duration::from_micros(body.deserialize::<Variant>()?.try_into()?))
    }
}
