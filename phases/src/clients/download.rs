//! Small files from the web, through the proxy that the environment names.

use std::time::Duration;

const TIME_LIMIT: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// No route, no such name, or an error status: the file may be had another time.
    #[error("{0}")]
    Unavailable(String),
    #[error("it did not answer within 10 s")]
    Slow,
    /// Whatever answers there is not what was meant.
    #[error("its answer is longer than {0} bytes")]
    TooLong(usize),
}

impl From<reqwest::Error> for Error {
    fn from(error: reqwest::Error) -> Self {
        if error.is_timeout() {
            return Self::Slow;
        }
        // The URL may hold a password.
        Self::Unavailable(anyhow::Error::new(error.without_url()).root_cause().to_string())
    }
}

pub async fn fetch(url: &str, limit: usize) -> Result<Vec<u8>, Error> {
    let client = reqwest::Client::builder().timeout(TIME_LIMIT).https_only(url.starts_with("https:")).build()?;
    let mut response = client.get(url).send().await?.error_for_status()?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Err(Error::TooLong(limit));
        }
        body.extend(chunk);
    }
    Ok(body)
}

/// A URL without its password, for a message.
pub fn shown(url: &str) -> String {
    let without_password = |mut url: reqwest::Url| url.set_password(None).ok().map(|()| url.to_string());
    url.parse().ok().and_then(without_password).unwrap_or_else(|| url.into())
}
