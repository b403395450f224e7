//! The GET of a probe or a hook, on a connection of its own and through no proxy.

use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use http::header::USER_AGENT;
use http::{HeaderMap, HeaderName};
use k8s_openapi::api::core::v1::HTTPGetAction;
use reqwest::Client;
use reqwest::redirect::Policy;

const BODY_BYTES: usize = 10 << 10;

static CLIENT: LazyLock<reqwest::Result<Client>> = LazyLock::new(|| {
    let on_the_host = Policy::custom(|attempt| {
        let leaves = attempt.previous().first().is_some_and(|first| first.host() != attempt.url().host());
        if leaves { attempt.stop() } else { Policy::default().redirect(attempt) }
    });
    // The API defines an HTTPS probe as not verifying the server: no certificate names a pod's address.
    let builder = Client::builder().tls_danger_accept_invalid_certs(true);
    builder.no_proxy().pool_max_idle_per_host(0).redirect(on_the_host).build()
});

/// The status of the answer. Redirects are followed as long as they stay on the host.
pub async fn get(action: &HTTPGetAction, host: &str, port: u16, user_agent: &str) -> Result<u16> {
    let scheme = action.scheme.as_deref().unwrap_or("HTTP").to_lowercase();
    let path = action.path.as_deref().unwrap_or_default();
    let authority = if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") };
    let url = format!("{scheme}://{authority}/{}", path.strip_prefix('/').unwrap_or(path));

    let mut headers = HeaderMap::new();
    for header in action.http_headers.iter().flatten() {
        headers.append(header.name.parse::<HeaderName>()?, header.value.parse()?);
    }
    headers.entry(USER_AGENT).or_insert(user_agent.parse()?);
    let answer = CLIENT.as_ref()?.get(&url).headers(headers).send().await;
    let mut answer = answer.map_err(|error| anyhow!("Get {url:?}: {}", anyhow::Error::new(error).root_cause()))?;
    // Only the status matters. A short body is read so that the server does not log a broken connection.
    let mut read = 0;
    while let Some(chunk) = answer.chunk().await.ok().flatten().filter(|_| read < BODY_BYTES) {
        read += chunk.len();
    }
    Ok(answer.status().as_u16())
}

/// The request to send instead, if `error` says that the server speaks no TLS. Kubelets once sent every hook in plain
/// HTTP, and pods rely on it. Credentials are left out.
pub fn without_tls(action: &HTTPGetAction, error: &anyhow::Error) -> Option<HTTPGetAction> {
    let mut plain = HTTPGetAction { scheme: None, ..action.clone() };
    plain
        .http_headers
        .iter_mut()
        .for_each(|all| all.retain(|header| !header.name.eq_ignore_ascii_case("authorization")));
    error.to_string().ends_with("InvalidContentType").then_some(plain)
}

#[cfg(test)]
mod tests {
    use axum::response::Redirect;
    use axum::{Router, routing};
    use http::StatusCode;
    use tokio::net::TcpListener;
    use tokio_util::task::AbortOnDropHandle;

    use super::*;

    #[tokio::test]
    async fn redirects_are_followed_on_the_same_host_only() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let routes = Router::new()
            .route("/a/sick", routing::get(StatusCode::SERVICE_UNAVAILABLE))
            .route("/a/moved", routing::get(Redirect::temporary("sick")))
            .route("/away", routing::get(Redirect::temporary(&format!("http://localhost:{port}/a/sick"))))
            .route("/loop", routing::get(Redirect::temporary("/loop")));
        let _server = AbortOnDropHandle::new(tokio::spawn(axum::serve(listener, routes).into_future()));
        for (path, status) in [("a/moved", Some(503)), ("/away", Some(307)), ("/loop", None)] {
            let action = HTTPGetAction { path: Some(path.into()), ..Default::default() };
            assert_eq!(get(&action, "127.0.0.1", port, "test").await.ok(), status, "{path}");
        }
    }
}
