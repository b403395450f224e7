//! Small files from the web, through the proxy that the environment names.

use std::time::Duration;

use nodectl_host::api::Proxies;
use reqwest::{Client, Url};
use tokio::net::TcpStream;
use tokio::time::timeout;

const TIME_LIMIT: Duration = Duration::from_secs(10);
/// Ends before the whole limit does, which tells a host that is out of reach from a server that is slow.
const CONNECT_LIMIT: Duration = Duration::from_secs(8);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// No connection could be made, or the status was an error: the file may be had another time.
    #[error("{0}")]
    Unavailable(String),
    #[error("it took the connection, but gave no whole answer within {} s", TIME_LIMIT.as_secs())]
    Slow,
    /// Whatever answers there is not what was meant.
    #[error("its answer is longer than {0} bytes")]
    TooLong(usize),
    /// Not HTTP, cut short, or a redirection that may not be followed.
    #[error("its answer is broken: {0}")]
    Broken(String),
    #[error("it is not a web address: {0}")]
    Address(String),
}

impl From<reqwest::Error> for Error {
    fn from(error: reqwest::Error) -> Self {
        match (error.is_connect() || error.is_status(), error.is_timeout()) {
            (true, true) => Self::Unavailable(format!("no connection within {} s", CONNECT_LIMIT.as_secs())),
            (true, false) => Self::Unavailable(cause(error)),
            (false, true) => Self::Slow,
            (false, false) => Self::Broken(cause(error)),
        }
    }
}

pub async fn fetch(url: &str, limit: usize) -> Result<Vec<u8>, Error> {
    let url = web_address(url)?;
    let proxies = Proxies::for_downloads();
    let is_direct = proxies.to(&url).map_err(|fault| Error::Unavailable(fault.message))?.is_none();
    let mut response = match client(&url, &proxies)?.get(url.clone()).send().await {
        // Behind a proxy there is no telling, since it must not be bypassed.
        Err(error) if error.is_connect() && error.is_timeout() && is_direct && stalls_in_handshake(&url).await => {
            return Err(Error::Slow);
        }
        sent => sent?.error_for_status()?,
    };
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Err(Error::TooLong(limit));
        }
        body.extend(chunk);
    }
    Ok(body)
}

pub fn web_address(text: &str) -> Result<Url, Error> {
    match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        Ok(_) => Err(Error::Address("it must begin with https:// or http://".into())),
        Err(error) => Err(Error::Address(error.to_string())),
    }
}

/// A URL without its password, for a message.
pub fn shown(url: &str) -> String {
    let without_password = |mut url: Url| url.set_password(None).ok().map(|()| url.to_string());
    url.parse().ok().and_then(without_password).unwrap_or_else(|| url.into())
}

fn client(url: &Url, proxies: &Proxies) -> Result<Client, Error> {
    let is_secure = url.scheme() == "https";
    let builder =
        || proxies.steer(Client::builder()).timeout(TIME_LIMIT).connect_timeout(CONNECT_LIMIT).https_only(is_secure);
    // The library wants the host's CAs even for plain HTTP, and a host may have none.
    let built = builder().build().or_else(|error| match is_secure {
        true => Err(error),
        false => builder().tls_certs_only([]).build(),
    });
    built.map_err(|error| {
        Error::Unavailable(format!("{} (install ca-certificates, or set SSL_CERT_FILE)", cause(error)))
    })
}

/// The library counts the TLS handshake as connecting, so only a bare connection shows that the server is there.
async fn stalls_in_handshake(url: &Url) -> bool {
    let Some((host, port)) = url.host_str().zip(url.port_or_known_default()).filter(|_| url.scheme() == "https") else {
        return false;
    };
    matches!(timeout(TIME_LIMIT - CONNECT_LIMIT, TcpStream::connect(format!("{host}:{port}"))).await, Ok(Ok(_)))
}

/// Without the URL, which may hold a password or a signature.
pub fn cause(error: reqwest::Error) -> String {
    anyhow::Error::new(error.without_url()).root_cause().to_string()
}
