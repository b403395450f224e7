//! Exec, attach and port forwarding. Each call gives a URL on the runtime's own server, good for one connection.

use super::{Result, Runtime, cri};

impl Runtime {
    pub async fn exec_url(&self, request: cri::ExecRequest) -> Result<String> {
        Ok(self.call("exec", self.service().exec(request)).await?.url)
    }

    pub async fn attach_url(&self, request: cri::AttachRequest) -> Result<String> {
        Ok(self.call("attach", self.service().attach(request)).await?.url)
    }

    pub async fn port_forward_url(&self, request: cri::PortForwardRequest) -> Result<String> {
        Ok(self.call("port_forward", self.service().port_forward(request)).await?.url)
    }
}
