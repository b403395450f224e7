//! Generates the container runtime's client. protox compiles the description, so no protoc is needed.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    tonic_prost_build::configure()
        .build_server(false)
        .build_transport(false)
        .btree_map(".")
        .compile_fds(protox::compile(["cri.proto"], ["proto"])?)?;
    Ok(())
}
