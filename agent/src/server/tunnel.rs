//! Joins a client to the runtime's streaming server. The two agree on SPDY or WebSocket; the agent only carries bytes.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::pin::pin;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use http::header::{HOST, UPGRADE};
use http::{HeaderMap, Method, StatusCode, Uri};
use hyper::client::conn::http1;
use hyper::upgrade::{self, OnUpgrade};
use hyper_util::rt::TokioIo;
use tokio::io::{self, AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tracing::debug;

use super::Refusal;

const HANDSHAKE: Duration = Duration::from_secs(30);
/// How long one direction may go on after the other has ended.
const LINGER: Duration = Duration::from_secs(30);
const LARGEST_REFUSAL: usize = 16 << 10;

pub fn is_websocket(headers: &HeaderMap) -> bool {
    headers.get(UPGRADE).is_some_and(|protocol| protocol.as_bytes().eq_ignore_ascii_case(b"websocket"))
}

/// Passes the request on to `url`, which must be on loopback or at one of the node's `own` addresses.
pub async fn open(mut request: Request, url: &str, own: &[IpAddr]) -> Result<Response, Refusal> {
    let Some(client) = request.extensions_mut().remove::<OnUpgrade>() else {
        // The kubelet's code, though the fault is the client's.
        return Err((StatusCode::INTERNAL_SERVER_ERROR, "Upgrade request required".into()));
    };
    let (method, headers) = (request.method().clone(), negotiation(request.headers()));
    let handshake = async { timeout(HANDSHAKE, handshake(client, method, headers, url, own)).await? };
    handshake.await.map_err(|error| (StatusCode::BAD_GATEWAY, format!("cannot stream from the runtime: {error:#}")))
}

async fn handshake(
    client: OnUpgrade,
    method: Method,
    headers: HeaderMap,
    url: &str,
    own: &[IpAddr],
) -> Result<Response> {
    let url: Uri = url.parse().context("its URL is not valid")?;
    let address = address_of(&url, own)?;
    let stream = TcpStream::connect(address).await.with_context(|| format!("cannot connect to {address}"))?;
    stream.set_nodelay(true)?;
    let (mut sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
    tokio::spawn(connection.with_upgrades());

    let path = url.path_and_query().map_or("/", |path| path.as_str());
    let mut request =
        Request::builder().method(method).uri(path).header(HOST, address.to_string()).body(Body::empty())?;
    request.headers_mut().extend(headers);
    let response = sender.send_request(request).await?;
    let (status, headers) = (response.status(), negotiation(response.headers()));
    if status != StatusCode::SWITCHING_PROTOCOLS {
        ensure!(status.is_client_error() || status.is_server_error(), "it answered {status}");
        return Ok((status, headers, to_bytes(Body::new(response.into_body()), LARGEST_REFUSAL).await?).into_response());
    }
    let runtime = upgrade::on(response).await?;
    tokio::spawn(async move {
        match client.await {
            Ok(client) => join(TokioIo::new(client), TokioIo::new(runtime)).await,
            Err(error) => debug!("a client left before its stream began: {error}"),
        }
    });
    Ok((status, headers).into_response())
}

/// The URL's path is a secret, so errors name only its server.
fn address_of(url: &Uri, own: &[IpAddr]) -> Result<SocketAddr> {
    ensure!(url.scheme_str() == Some("http"), "its streaming server must speak plain HTTP, on loopback");
    let host = url.host().unwrap_or_default();
    let address = match host {
        "localhost" => Some(Ipv4Addr::LOCALHOST.into()),
        host => host.trim_matches(['[', ']']).parse::<IpAddr>().ok(),
    };
    let address = address.filter(|address| address.is_loopback() || address.is_unspecified() || own.contains(address));
    let address = address.with_context(|| format!("its streaming server, {host}, is not on this node"))?;
    Ok(SocketAddr::new(address, url.port_u16().unwrap_or(80)))
}

/// The headers that settle the protocol. No others pass, and so no credentials.
fn negotiation(headers: &HeaderMap) -> HeaderMap {
    let passes = |name: &str| {
        ["connection", "upgrade", "x-stream-protocol-version", "x-accepted-stream-protocol-versions"].contains(&name)
            || name.starts_with("sec-websocket-")
    };
    headers
        .iter()
        .filter(|(name, _)| passes(name.as_str()))
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}

/// Unlike `copy_bidirectional`, it delivers a command's output and exit code even if its input could not be written.
async fn join(client: impl AsyncRead + AsyncWrite, runtime: impl AsyncRead + AsyncWrite) {
    let ((from_client, to_client), (from_runtime, to_runtime)) = (io::split(client), io::split(runtime));
    let (mut input, mut output) = (pin!(carry(from_client, to_runtime)), pin!(carry(from_runtime, to_client)));
    let rest = tokio::select! {
        () = &mut input => timeout(LINGER, output).await,
        () = &mut output => timeout(LINGER, input).await,
    };
    if rest.is_err() {
        debug!("closing a stream of which one side stayed open");
    }
}

/// Reads to the end even when nobody listens, since closing a socket with unread data discards what was sent on it.
async fn carry(mut from: impl AsyncRead + Unpin, mut to: impl AsyncWrite + Unpin) {
    let copied = io::copy(&mut from, &mut to).await;
    if let Err(error) = copied.and(to.shutdown().await) {
        debug!("a stream broke off: {error}");
        io::copy(&mut from, &mut io::sink()).await.ok();
    }
}

#[cfg(test)]
mod tests {
    use axum::Router;
    use axum::response::Redirect;
    use axum::routing::get;
    use tokio::io::AsyncReadExt;
    use tokio::net::TcpListener;

    use super::*;

    async fn listen(routes: Router) -> SocketAddr {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        tokio::spawn(super::super::accept(listener, move |stream| super::super::serve(stream, routes.clone())));
        address
    }

    /// All that a client reads when it asks for a stream from a runtime with these routes.
    async fn exchange(runtime: Router) -> String {
        let url = format!("http://{}/token", listen(runtime).await);
        let agent = listen(Router::new().fallback(move |request| async move { open(request, &url, &[]).await })).await;
        let mut client = TcpStream::connect(agent).await.unwrap();
        let request =
            "GET / HTTP/1.1\r\nConnection: Upgrade, close\r\nUpgrade: SPDY/3.1\r\nAuthorization: Bearer b\r\n\r\n";
        client.write_all(request.as_bytes()).await.unwrap();
        let mut answer = String::new();
        client.read_to_string(&mut answer).await.unwrap();
        answer
    }

    #[tokio::test]
    async fn the_runtime_sees_no_credentials_and_its_refusal_is_passed_on() {
        let names = |headers: HeaderMap| async move {
            (StatusCode::FORBIDDEN, format!("{:?}", headers.keys().collect::<Vec<_>>()))
        };
        let answer = exchange(Router::new().route("/token", get(names))).await;
        assert!(answer.contains("403") && answer.ends_with(r#"["host", "connection", "upgrade"]"#), "{answer}");
    }

    #[tokio::test]
    async fn a_redirect_is_neither_followed_nor_passed_on() {
        let answer = exchange(Router::new().route("/token", get(Redirect::temporary("/elsewhere")))).await;
        assert!(answer.contains("502") && !answer.contains("elsewhere"), "{answer}");
    }

    #[test]
    fn only_this_node_is_dialled() {
        let address = |url: &str| address_of(&url.parse().unwrap(), &[[192, 0, 2, 1].into()]).ok();
        for own in ["127.0.0.1:7", "[::1]:7", "192.0.2.1:7"] {
            assert_eq!(address(&format!("http://{own}/exec/t")), own.parse().ok());
        }
        for other in ["http://192.0.2.2:7/t", "http://example.invalid/t", "https://127.0.0.1:7/t", "/exec/t"] {
            assert_eq!(address(other), None, "{other}");
        }
    }

    #[tokio::test]
    async fn output_arrives_though_the_input_is_refused() {
        let ((mut client, near), (far, mut runtime)) = (io::duplex(4), io::duplex(64));
        runtime.write_all(b"output and exit code").await.unwrap();
        drop(runtime);
        tokio::spawn(join(near, far));
        client.write_all(&[0; 1024]).await.unwrap();
        let mut output = String::new();
        client.read_to_string(&mut output).await.unwrap();
        assert_eq!(output, "output and exit code");
    }
}
