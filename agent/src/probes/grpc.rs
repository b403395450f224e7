//! The one call of gRPC's health checking protocol.

use std::net::SocketAddr;

use anyhow::{Context, Result, anyhow, ensure};
use http::uri::PathAndQuery;
use tonic::client::Grpc;
use tonic::transport::Endpoint;
use tonic::{Request, Response};
use tonic_prost::ProstCodec;

const SERVING: i32 = 1;
const LARGEST_ANSWER: usize = 10 << 10;

#[derive(prost::Message)]
struct Question {
    #[prost(string, tag = "1")]
    service: String,
}

#[derive(prost::Message)]
struct Answer {
    #[prost(int32, tag = "1")]
    status: i32,
}

pub async fn check(address: SocketAddr, service: String) -> Result<()> {
    let endpoint = Endpoint::from_shared(format!("http://{address}"))?;
    let channel = endpoint.connect().await.with_context(|| format!("failed to connect service \"{address}\""))?;
    let mut client = Grpc::new(channel).max_decoding_message_size(LARGEST_ANSWER);
    client.ready().await?;
    let path = PathAndQuery::from_static("/grpc.health.v1.Health/Check");
    let answer = client.unary(Request::new(Question { service }), path, ProstCodec::default()).await;
    let answer: Response<Answer> = answer.map_err(|status| anyhow!("health rpc probe failed: {}", status.message()))?;
    ensure!(
        answer.get_ref().status == SERVING,
        "service unhealthy (responded with status {})",
        answer.get_ref().status
    );
    Ok(())
}
