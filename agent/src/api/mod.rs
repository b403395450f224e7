//! The API server, which may not be there yet and whose client changes with the node's certificate.

mod events;
mod metered;
mod objects;
mod own_node;
mod watches;

use std::time::Duration;

use kube::Client;
use nodectl_cluster::kubelet::Rate;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

pub use self::events::Events;
pub use self::metered::metered;
pub use self::objects::{Content, Data, Kind, Objects, Reference, Subscription};
pub use self::own_node::{OwnNode, Ownership, as_owner};
pub use self::watches::{Change, WatchOptions};
use crate::backoff::Backoff;
use crate::rate_limit::RateLimit;
use crate::waiting::found;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
/// A node may read an object only once the API server's authorizer has seen the pod that names it.
const AUTHORIZER_LAG: Duration = Duration::from_secs(2);
const TOO_MANY_REQUESTS: u16 = 429;
/// The least that an overloaded API server asks for. The library drops the header that says how much.
const RETRY_AFTER: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Api {
    clients: watch::Receiver<Option<Client>>,
    limit: RateLimit,
}

impl Api {
    pub fn new(clients: watch::Receiver<Option<Client>>) -> Self {
        Self { clients, limit: RateLimit::default() }
    }

    /// A request waits for its turn before its deadline begins. Watches are not limited.
    pub fn limited_to(&self, rate: Option<Rate>) -> Self {
        Self { clients: self.clients.clone(), limit: RateLimit::new(rate) }
    }

    /// Makes one request, with a deadline that includes any wait for credentials.
    pub async fn request<T, F: Future<Output = kube::Result<T>>>(
        &self,
        send: impl FnOnce(Client) -> F,
    ) -> kube::Result<T> {
        self.limit.turn().await;
        let exchange = async { Box::pin(send(found(&mut self.clients.clone(), Option::clone).await)).await };
        let answer = timeout(REQUEST_TIMEOUT, exchange).await.unwrap_or_else(|_| {
            let credentials = self.clients.borrow().is_some();
            let cause = if credentials { "the API server does not answer" } else { "the node has no credentials yet" };
            Err(kube::Error::Service(cause.into()))
        });
        // Callers retry within milliseconds, and there is one for each pod.
        if answer.as_ref().is_err_and(is_overload) {
            sleep(RETRY_AFTER).await;
        }
        answer
    }

    /// The same, for an object that a pod names: a refusal is tried again for a moment.
    pub async fn request_as_authorized<T, F: Future<Output = kube::Result<T>>>(
        &self,
        send: impl FnOnce(Client) -> F + Copy,
    ) -> kube::Result<T> {
        let mut backoff = Backoff::new("");
        loop {
            match self.request(send).await {
                Err(error) if code(&error) == Some(403) && backoff.waited() < AUTHORIZER_LAG => {
                    sleep(backoff.pause()).await
                }
                answer => return answer,
            }
        }
    }
}

/// The HTTP status with which the API server refused a request.
pub fn code(error: &kube::Error) -> Option<u16> {
    match error {
        kube::Error::Api(status) => Some(status.code),
        _ => None,
    }
}

/// Admission's limit on events says 429 too, but means that the event is to be dropped.
fn is_overload(error: &kube::Error) -> bool {
    let is_limit = |message: &str| message.starts_with("limit reached on type");
    matches!(error, kube::Error::Api(status) if status.code == TOO_MANY_REQUESTS && !is_limit(&status.message))
}

/// Whether the request got no verdict, as opposed to a refusal.
fn is_outage(error: &kube::Error) -> bool {
    code(error).is_none_or(|code| code == TOO_MANY_REQUESTS || code >= 500)
}

/// The API server's own sentence, without the structure that the client prints around it.
pub fn explain(error: kube::Error) -> anyhow::Error {
    match error {
        kube::Error::Api(status) => anyhow::anyhow!("{}", status.message),
        other => other.into(),
    }
}

#[cfg(test)]
mod tests {
    use kube::core::Status;

    use super::*;

    #[test]
    fn only_an_overloaded_server_is_waited_for() {
        for (code, message, expected) in [
            (429, "Too many requests, please try again later.", true),
            (429, "storage is (re)initializing", true),
            (429, "limit reached on type Namespace for key default", false),
            (403, "forbidden", false),
        ] {
            let status = Status { code, message: message.into(), ..Status::default() };
            assert_eq!(is_overload(&kube::Error::Api(status.into())), expected, "{message}");
        }
    }
}
