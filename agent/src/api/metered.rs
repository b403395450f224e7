//! Counts each request to the API server.

use http::Request;
use kube::Client;
use kube::client::Body;
use tokio::time::Instant;

use crate::metrics::{API_DURATION, API_REQUESTS};

/// `server` is the URL that `client` speaks to.
pub fn metered(client: Client, server: &str) -> Client {
    let host = server.split('/').nth(2).unwrap_or(server).to_owned();
    let namespace = client.default_namespace().to_owned();
    let service = tower::service_fn(move |request: Request<Body>| {
        let (client, host) = (client.clone(), host.clone());
        async move {
            let is_watch = request.uri().query().is_some_and(|query| query.contains("watch=true"));
            let (method, began) = (request.method().clone(), Instant::now());
            let answer = client.send(request).await;
            let status = answer.as_ref().map(|answer| answer.status());
            API_REQUESTS.add(&[status.as_ref().map_or("<error>", |it| it.as_str()), &host, method.as_str()], 1);
            if !is_watch {
                API_DURATION.observe(&[&host, method.as_str()], began.elapsed());
            }
            answer
        }
    });
    Client::new(service, namespace)
}
