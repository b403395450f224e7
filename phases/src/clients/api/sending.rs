//! Sends a request patiently: it is repeated while the server is away or still starting.

use std::future::pending;
use std::time::Duration;

use anyhow::{Context, Result};
use http::Method;
use kube::core::Status;
use nodectl_cluster::fault::Fault;
use serde::de::DeserializeOwned;
use tokio::time::{Instant, sleep};

use super::Api;
use crate::runner::Step;
use crate::suspicions;
use crate::waiting::{Poll, until};

/// After this, it is worth asking what is in the way.
const USUAL_ANSWER: Duration = Duration::from_secs(3);
/// An API server that has just come back forbids all requests until it has read its roles.
const ROLES_LAG: Duration = Duration::from_secs(10);

/// A refusal by the server, as against a failure to reach it.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub code: u16,
    message: String,
}

impl Refusal {
    /// The HTTP status behind an error, if there is one.
    pub fn code_of(error: &anyhow::Error) -> Option<u16> {
        error.downcast_ref::<Self>().map(|refusal| refusal.code)
    }
}

type Built = Result<http::Request<Vec<u8>>, kube::core::request::Error>;

impl Api {
    pub(super) async fn send<T: DeserializeOwned>(
        &self,
        step: &Step,
        request: impl Fn() -> Built,
    ) -> Result<Option<T>> {
        let Some(client) = &self.client else { return Ok(None) };
        let mut last_away = None::<Instant>;
        let attempt = async || {
            let is_just_back = last_away.is_some_and(|away| away.elapsed() < ROLES_LAG);
            let request = request()?;
            let method = request.method().clone();
            let why = match client.request::<T>(request).await {
                Ok(answer) => return Ok(Poll::Done(Some(answer))),
                Err(kube::Error::Api(status)) if may_pass(&status, &method) => status.message,
                Err(kube::Error::Api(status)) if status.code == 403 && is_just_back => status.message,
                Err(kube::Error::Api(status)) => {
                    return Err(Refusal { code: status.code, message: status.message }.into());
                }
                Err(kube::Error::Service(error)) if error.is::<Fault>() => {
                    let fault = Fault::new(format!("cannot use {}: {error}", self.server));
                    return Err(fault.help("check that this address is an API server's").into());
                }
                Err(error @ (kube::Error::Service(_) | kube::Error::HyperError(_))) => {
                    last_away = Some(Instant::now());
                    cause(error)
                }
                Err(error) => return Err(error.into()),
            };
            // Waiting mends a certificate only if it is the clock that is wrong.
            if why.contains("invalid peer certificate") {
                let skew = suspicions::clock_lead(&self.server).await.and_then(suspicions::skewed);
                let is_about_dates = why.contains("verification time");
                step.suspect(
                    skew.filter(|_| is_about_dates)
                        .with_context(|| format!("{} is not trusted: {why}", self.server))?,
                );
            }
            step.waiting(format!("waiting for {}: {why}", self.server));
            Ok(Poll::NotYet(why))
        };
        let suspect = async {
            sleep(USUAL_ANSWER).await;
            suspicions::of_server(&self.server).await.into_iter().for_each(|fault| step.suspect(fault));
            pending().await
        };
        let outcome = tokio::select! {
            outcome = until(self.retry_for, attempt) => outcome?,
            never = suspect => never,
        };
        Ok(outcome.map_err(|why| {
            Fault::new(format!("{} did not answer within {}: {why}", self.server, self.retry_for))
                .help("check that the API server runs, and that this address leads to it from here")
        })?)
    }
}

/// Whether the same request may succeed later.
fn may_pass(status: &Status, method: &Method) -> bool {
    // A new API server makes its own namespaces a moment after it starts to answer.
    let lacks_namespace = status.details.as_ref().is_some_and(|details| details.kind == "namespaces");
    status.code == 429 || status.code >= 500 || *method == Method::PATCH && lacks_namespace
}

pub(super) fn cause(error: kube::Error) -> String {
    anyhow::Error::new(error).root_cause().to_string()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_busy_or_starting_server_is_asked_again() {
        for (code, kind, method, is_repeated) in [
            (429, "", Method::GET, true),
            (503, "", Method::DELETE, true),
            (404, "namespaces", Method::PATCH, true),
            (404, "namespaces", Method::GET, false),
            (404, "nodes", Method::PATCH, false),
            (409, "nodes", Method::PATCH, false),
            (422, "ConfigMap", Method::PATCH, false),
        ] {
            let status: Status = serde_json::from_value(json!({"code": code, "details": {"kind": kind}})).unwrap();
            assert_eq!(may_pass(&status, &method), is_repeated, "{code} {kind} {method}");
        }
    }
}
