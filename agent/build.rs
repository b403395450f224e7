//! Generates the agent's gRPC clients and servers, and the servers of the CSI driver that it is tested against.

use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    let descriptions = protox::compile(["csi.proto", "registration.proto"], ["proto"])?;
    let configure = || tonic_prost_build::configure().build_transport(false).btree_map(".");
    let with_secrets = [".csi.v1.StageRequest", ".csi.v1.PublishRequest", ".csi.v1.ExpandRequest"];
    configure().build_server(false).skip_debug(with_secrets).compile_fds(descriptions.clone())?;

    configure().compile_fds(protox::compile(["device_plugin.proto", "dra.proto"], ["proto"])?)?;
    configure().build_client(false).compile_fds(protox::compile(["pod_resources.proto"], ["proto"])?)?;

    let for_driver = Path::new(&env::var("OUT_DIR")?).join("driver");
    fs::create_dir_all(&for_driver)?;
    let servers = configure().build_client(false).message_attribute(".", "#[derive(serde::Serialize)]");
    Ok(servers.out_dir(for_driver).compile_fds(descriptions)?)
}
