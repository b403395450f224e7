//! Generates etcd's client, and the records of its log. protox compiles the description, so no protoc is needed.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    let description = protox::compile(["etcd.proto", "raft.proto"], ["proto"])?;
    Ok(tonic_prost_build::configure().build_server(false).build_transport(false).compile_fds(description)?)
}
