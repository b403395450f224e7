//! When to ask for the next certificate.

use std::time::Duration;

use jiff::Timestamp;
use nodectl_cluster::pki::Certificate;

/// How long `certificate` is still good enough. `received` is when it came, if that is known.
///
/// The signer dates a certificate five minutes back, so a very short one is due on arrival. It is kept for half the
/// time that it had left all the same, or the node would ask without pause.
pub fn time_until_renewal(certificate: &Certificate, received: Option<Timestamp>, now: Timestamp) -> Duration {
    let part_way = |from: Timestamp, share: f64| {
        from.checked_add(certificate.not_after().duration_since(from).mul_f64(share)).unwrap_or(certificate.not_after())
    };
    // The signature picks the point, so that nodes which joined together do not renew together, and a restart does
    // not draw again.
    let luck = f64::from(certificate.der().last().copied().unwrap_or_default()) / 255.0;
    let due = part_way(certificate.not_before(), 0.7 + 0.2 * luck);
    let due = received.map_or(due, |received| due.max(part_way(received, 0.5)));
    due.duration_since(now).try_into().unwrap_or(Duration::ZERO)
}

#[cfg(test)]
pub mod tests {
    use std::collections::BTreeSet;

    use jiff::SignedDuration;
    use nodectl_cluster::duration::Duration;
    use nodectl_cluster::pki::{Authority, Key, KeyAlgorithm, Profile, Validity};

    use super::*;

    /// For a thousand hours.
    pub fn issued_at(start: Timestamp) -> (Certificate, Key) {
        let key = Key::generate(KeyAlgorithm::EcdsaP256).unwrap();
        let validity = Validity::starting(start, Duration::hours(1000));
        let authority = Authority::create("ca", key.clone(), validity).unwrap();
        (authority.issue(&Profile::node_client(&"n".parse().unwrap()), &key, validity).unwrap(), key)
    }

    #[test]
    fn renewals_are_spread_late_in_a_certificates_life() {
        let now = Timestamp::now();
        let hours = |_| time_until_renewal(&issued_at(now).0, Some(now), now).as_secs() / 3600;
        let hours: BTreeSet<_> = (0..50).map(hours).collect();
        assert!(hours.len() > 10 && hours.iter().all(|hours| (699..=900).contains(hours)), "{hours:?}");
    }

    #[test]
    fn one_that_is_due_on_arrival_is_kept_for_a_while() {
        let certificate = issued_at(Timestamp::now()).0;
        let late = certificate.not_after() - SignedDuration::from_secs(60);
        assert!(time_until_renewal(&certificate, None, late).is_zero());
        assert_eq!(time_until_renewal(&certificate, Some(late), late).as_secs(), 30);
    }
}
