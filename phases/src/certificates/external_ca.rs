//! Requests for an external CA to sign, and taking in what it has signed.

use std::path::Path;

use anyhow::Result;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::pki::Issued;

use super::Certificates;
use crate::runner::Step;

impl Certificates {
    /// Writes a request for every certificate of a control plane.
    pub async fn request_all(&self, step: &Step) -> Result<()> {
        let (pki, all) = (self.setup.pki(), Issued::all(&self.setup.plan.cluster));
        self.setup.plan.local_api()?;
        self.setup.keys.prepare(all.iter().filter(|&&issued| !pki.files.exists(pki.path_of(issued))).count());
        for issued in all {
            step.output(format!("{}, for {} to sign", pki.shown(pki.request(issued).await?), issued.ca().name()));
        }
        step.notice(
            "Put the signed certificates, as NAME.crt, and those of the CAs in one directory, \
             for `nodectl certs import`.",
        );
        Ok(())
    }

    pub fn import(&self, directory: &Path, by_configuration: bool, step: &Step) -> Result<()> {
        let pki = self.setup.pki();
        let import = pki.import(&pki.files.resolve_input(directory), by_configuration)?;
        for path in &import.unknown {
            let fault = Fault::new(format!(
                "{} is not imported, as its name is not that of a certificate here",
                path.display()
            ));
            step.warn(fault.help("name each after its request, such as apiserver.crt or admin.conf.crt"));
        }
        anyhow::ensure!(!import.placed.is_empty(), "{} holds nothing to import", directory.display());
        import.placed.iter().for_each(|path| step.output(format!("{} is in place", pki.shown(path))));
        let is_missing = |issued: &Issued| pki.certificate_of(*issued).is_ok_and(|certificate| certificate.is_none());
        let missing: Vec<_> =
            Issued::all(&self.setup.plan.cluster).into_iter().filter(is_missing).map(Issued::name).collect();
        if !missing.is_empty() {
            step.notice(format!("still without a certificate: {}", missing.join(", ")));
        }
        Ok(())
    }
}
