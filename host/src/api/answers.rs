//! Limits on what a server may send. Whatever answers at an address may be anything, and may never stop.

use std::task::{Context, Poll};

use anyhow::{Result, ensure};
use bytes::Bytes;
use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt};
use http::{Request, Response};
use http_body::Body;
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, BodyStream, StreamBody};
use nodectl_cluster::fault::Fault;
use tower::{BoxError, Service};

const MAX_API_BYTES: usize = 128 << 20;
const MAX_SHORT_BYTES: usize = 1 << 20;

/// The body of an answer that has no reason to be long, such as a version or a health report.
pub async fn short_body(mut response: reqwest::Response) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend(chunk);
        ensure!(body.len() <= MAX_SHORT_BYTES, "its answer is longer than {} MiB", MAX_SHORT_BYTES >> 20);
    }
    Ok(body)
}

/// Ends with a [`Fault`] an API server's answer that is too long. A watch has no end, so there each event counts alone.
pub(super) struct Limited<S>(pub S);

impl<S, Sent, Received> Service<Request<Sent>> for Limited<S>
where
    S: Service<Request<Sent>, Response = Response<Received>, Future: Send + 'static>,
    Received: Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
{
    type Response = Response<UnsyncBoxBody<Bytes, BoxError>>;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<Self::Response, S::Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.0.poll_ready(context)
    }

    fn call(&mut self, request: Request<Sent>) -> Self::Future {
        let is_watch = request.uri().query().is_some_and(|query| query.split('&').any(|pair| pair == "watch=true"));
        let limit = move |response: Response<Received>| {
            let is_by_line = is_watch && response.status().is_success();
            response.map(|body| limited(body, MAX_API_BYTES, is_by_line))
        };
        self.0.call(request).map(move |answer| answer.map(limit)).boxed()
    }
}

fn limited<B>(body: B, limit: usize, is_by_line: bool) -> UnsyncBoxBody<Bytes, BoxError>
where
    B: Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
{
    let mut length = 0;
    let frames = BodyStream::new(body).map(move |frame| {
        let frame = frame.map_err(Into::<BoxError>::into)?;
        let data = frame.data_ref().map_or(&[][..], |data| data);
        length = match is_by_line.then(|| data.iter().rev().position(|&byte| byte == b'\n')).flatten() {
            Some(since_line_end) => since_line_end,
            None => length + data.len(),
        };
        if length > limit {
            return Err(Fault::new(format!("its answer is longer than {} MiB", limit >> 20)).into());
        }
        Ok(frame)
    });
    StreamBody::new(frames).boxed_unsync()
}

#[cfg(test)]
mod tests {
    use http_body::Frame;

    use super::*;

    #[tokio::test]
    async fn a_watch_may_go_on_for_as_long_as_its_events_end() {
        for (chunk, is_by_line, passes) in [("ab\nc", true, true), ("abcd", true, false), ("ab\nc", false, false)] {
            let frames = futures::stream::iter([chunk; 10]).map(|chunk| Ok::<_, BoxError>(Frame::data(chunk.into())));
            let outcome = limited(StreamBody::new(frames), 20, is_by_line).collect().await;
            assert_eq!(outcome.is_ok(), passes, "{chunk:?}");
        }
    }
}
