//! Limits on what a pod has the agent build in memory. A few lines of a pod can refer to one value without end.

use anyhow::{Result, anyhow};

pub struct Budget {
    /// What it is for, as the subject of a sentence.
    subject: &'static str,
    mebibytes: usize,
    spent: usize,
}

impl Budget {
    /// Twice as much as Linux lets a program start with, by default.
    pub fn for_command() -> Self {
        Self { subject: "the container's variables and command", mebibytes: 4, spent: 0 }
    }

    pub fn for_volumes() -> Self {
        Self { subject: "the files of the pod's volumes", mebibytes: 64, spent: 0 }
    }

    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent > self.mebibytes << 20 {
            return Err(anyhow!("{} come to more than {} MiB", self.subject, self.mebibytes));
        }
        Ok(())
    }
}
