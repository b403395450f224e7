//! A gRPC server whose methods are one function.

use std::convert::Infallible;
use std::sync::Arc;

use bytes::Bytes;
use http::{HeaderMap, Request, Response};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::server::conn::http2;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::net::UnixListener;
use tonic::Status;

use super::Calls;

/// A flag for compression, and the message's length.
const PREFIX: usize = 5;

/// `answer` gets the method's name and the encoded request, and gives the encoded response.
pub fn serve(socket: &str, calls: Calls, answer: impl Fn(&str, &[u8]) -> Vec<u8> + Send + Sync + 'static) {
    let (listener, answer) = (UnixListener::bind(socket).unwrap(), Arc::new(answer));
    let respond = move |request: Request<Incoming>| {
        let (calls, answer) = (calls.clone(), answer.clone());
        async move {
            let method = request.uri().path().rsplit('/').next().unwrap().to_owned();
            let message = request.into_body().collect().await.map(|body| body.to_bytes())?;
            let (body, status) = match calls.enter(&method).await {
                Ok(()) => (framed(answer(&method, &message[PREFIX..])), Status::ok("")),
                Err(status) => (Bytes::new(), status),
            };
            let mut trailers = HeaderMap::new();
            status.add_header(&mut trailers).unwrap();
            let body = Full::new(body).with_trailers(async { Some(Ok::<_, Infallible>(trailers)) });
            hyper::Result::Ok(Response::new(body))
        }
    };
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let builder = http2::Builder::new(TokioExecutor::new());
            tokio::spawn(builder.serve_connection(TokioIo::new(stream), service_fn(respond.clone())));
        }
    });
}

pub fn decode<M: prost::Message + Default>(request: &[u8]) -> M {
    M::decode(request).unwrap()
}

fn framed(message: Vec<u8>) -> Bytes {
    [&[0][..], &u32::try_from(message.len()).unwrap().to_be_bytes(), &message].concat().into()
}
