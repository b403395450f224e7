//! What a host's node agent takes, be it nodectl's or the kubelet.

use std::thread::sleep;
use std::time::Duration;

use crate::harness::Host;

const SETTLING: Duration = Duration::from_secs(10);
const IDLE: Duration = Duration::from_secs(20);

pub struct Usage {
    /// `VmRSS`, which includes the pages of the program.
    pub mebibytes: f64,
    /// `RssAnon`, the part that no file backs.
    pub anonymous_mebibytes: f64,
    /// So far, with that of the programs that it has run.
    pub processor_seconds: f64,
}

impl Usage {
    pub fn on(host: &Host) -> Self {
        let figures = host.sh(r#"cd /proc/$(pgrep -x 'nodectl|kubelet')
               awk '$1 == "VmRSS:" || $1 == "RssAnon:" { print $2 / 1024 }' status
               awk -v ticks=$(getconf CLK_TCK) '{ print ($14 + $15 + $16 + $17) / ticks }' stat"#);
        let mut figures = figures.lines().map(|figure| figure.parse().expect("a number"));
        let mut next = || figures.next().expect("three figures");
        Self { mebibytes: next(), anonymous_mebibytes: next(), processor_seconds: next() }
    }

    /// The usage after a rest, and the percentage of a core used during it.
    pub fn at_rest(host: &Host) -> (Self, f64) {
        sleep(SETTLING);
        let before = Self::on(host);
        sleep(IDLE);
        let after = Self::on(host);
        let percentage = (after.processor_seconds - before.processor_seconds) / IDLE.as_secs_f64() * 100.0;
        (after, percentage)
    }
}
