//! Which of etcd's members answer, and what follows from that for the quorum.

use std::time::Duration;

use futures::future::join_all;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::upgrade::Installed;
use tokio::time::timeout;

use crate::clients::etcd::{Etcd, Member, MemberStatus};

const ANSWER_LIMIT: Duration = Duration::from_secs(5);
const NO_QUORUM: &str = "bring members back; if they are lost for good, take `nodectl etcd snapshot` on one that \
                         runs, and `nodectl etcd restore` it there";

pub struct MemberHealth(pub Vec<Entry>);

pub struct Entry {
    pub member: Member,
    /// Or why it does not answer.
    pub status: Result<MemberStatus, String>,
}

impl MemberHealth {
    /// Asks each of `members` by itself.
    pub async fn check(etcd: &Etcd, mut members: Vec<Member>) -> Self {
        members.sort_by_key(Member::label);
        let ask = async |member: Member| {
            let status = async {
                anyhow::ensure!(!member.name.is_empty(), "it has never started");
                let status = timeout(ANSWER_LIMIT, etcd.at(&member.client_urls)?.status()).await??;
                let is_itself = status.header.is_some_and(|header| header.member_id == member.id);
                anyhow::ensure!(is_itself, "another etcd answers at its address");
                Ok(status)
            };
            Entry { status: status.await.map_err(|error| error.to_string()), member }
        };
        Self(join_all(members.into_iter().map(ask)).await)
    }

    #[deprecated(note = "renamed to `check`")]
    pub async fn call(etcd: &Etcd, members: Vec<Member>) -> Self {
        Self::check(etcd, members).await
    }

    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.0.iter().map(|entry| &entry.member)
    }

    pub fn has_quorum(&self) -> bool {
        is_quorum(self.0.iter())
    }

    pub fn faults(&self) -> Vec<Fault> {
        let mut faults = Vec::new();
        for Entry { member, status } in &self.0 {
            let name = member.label();
            match status {
                Err(why) => {
                    let fault =
                        Fault::new(format!("the etcd member {name} does not answer")).evidence(vec![why.clone()]);
                    let remove =
                        format!("bring it back, or run `nodectl etcd remove-member {name}` on a control plane");
                    faults.push(if self.has_quorum() { fault.help(remove) } else { fault });
                }
                Ok(status) if self.has_quorum() && !status.errors.is_empty() => faults.push(
                    Fault::new(format!("the etcd member {name} is in trouble"))
                        .evidence(status.errors.clone())
                        .help("for NOSPACE, use `etcdctl defrag` and `etcdctl alarm disarm`; else read its log"),
                ),
                Ok(_) => {}
            }
        }
        faults.extend((!self.has_quorum()).then(|| Fault::new("etcd has no quorum").help(NO_QUORUM)));
        faults
    }

    /// Whether there is a quorum that would be lost without the member at `peer_urls`, and others who would miss it.
    pub(crate) fn depends_on(&self, peer_urls: &str) -> bool {
        let rest = || self.0.iter().filter(|entry| !entry.member.is_at(peer_urls));
        self.has_quorum() && rest().any(|entry| !entry.member.is_learner) && !is_quorum(rest())
    }

    /// Names a member that is too old to run beside `image`, other than the one at `peer_urls`.
    pub(crate) fn too_old_for(&self, image: &str, peer_urls: &str) -> Option<Fault> {
        self.0.iter().filter(|entry| !entry.member.is_at(peer_urls)).find_map(|Entry { member, status }| {
            let version = Installed::reported(&status.as_ref().ok()?.version);
            let message =
                format!("the etcd member {} runs {version}, which is too old to run beside {image}", member.label());
            version.is_etcd_too_old_for(&Installed::of_image(image)).then(|| Fault::new(message))
        })
    }

    /// The member of this name or id, if the cluster can do without it.
    pub fn removable(&self, wanted: &str) -> Result<&Entry, Fault> {
        let is_wanted = |member: &Member| member.label() == wanted || u64::from_str_radix(wanted, 16) == Ok(member.id);
        let (found, rest): (Vec<_>, Vec<_>) = self.0.iter().partition(|entry| is_wanted(&entry.member));
        let refusal = match found[..] {
            [] => {
                let names: Vec<_> = self.members().map(Member::label).collect();
                Fault::new(format!("etcd has no member {wanted}")).help(format!("it has {}", names.join(", ")))
            }
            [_, _, ..] => Fault::new(format!("several members are named {wanted}"))
                .help("name it by its id, which `nodectl etcd members` shows"),
            _ if !self.has_quorum() => Fault::new("etcd has no quorum, so it can remove no member").help(NO_QUORUM),
            _ if rest.iter().all(|entry| entry.member.is_learner) => {
                Fault::new(format!("{wanted} is etcd's last member")).help("`nodectl reset` there ends the cluster")
            }
            _ if !is_quorum(rest.iter().copied()) => Fault::new(format!("without {wanted}, etcd would have no quorum"))
                .help("first remove the members that do not answer, or bring them back"),
            [entry] => return Ok(entry),
        };
        Err(refusal)
    }
}

impl Entry {
    pub fn role(&self) -> &'static str {
        match &self.status {
            _ if self.member.is_learner => "learner",
            Ok(status) if status.leader == self.member.id => "leader",
            _ => "voter",
        }
    }
}

/// A member that knows no leader is cut off from those that have one.
fn is_quorum<'a>(entries: impl Iterator<Item = &'a Entry>) -> bool {
    let voters = entries.filter(|entry| !entry.member.is_learner);
    let (working, lost): (Vec<_>, Vec<_>) = voters.partition(|it| it.status.as_ref().is_ok_and(|it| it.leader != 0));
    working.len() > lost.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A capital is a voter that works, a small letter one that is down, and a digit a learner.
    fn member_health(letters: &str) -> MemberHealth {
        let entry = |letter: char| Entry {
            member: Member {
                id: letter.into(),
                name: letter.into(),
                peer_urls: vec![letter.into()],
                is_learner: letter.is_numeric(),
                ..Member::default()
            },
            status: if letter.is_lowercase() {
                Err("down".into())
            } else {
                Ok(MemberStatus { leader: 1, ..Default::default() })
            },
        };
        MemberHealth(letters.chars().map(entry).collect())
    }

    #[test]
    fn a_quorum_depends_on_a_member_only_while_another_is_down() {
        assert_eq!(
            ["XYz", "XYZ", "XY", "X", "X1", "Xy", "xYZ"].map(|members| member_health(members).depends_on("X")),
            [true, false, false, false, false, false, false]
        );
    }

    #[test]
    fn a_new_minor_waits_for_every_other_member() {
        let mut member_health = member_health("XY");
        for (entry, version) in member_health.0.iter_mut().zip(["3.5.21", "3.5.32"]) {
            entry.status.as_mut().unwrap().version = version.into();
        }
        assert!(member_health.too_old_for("etcd:3.6.5-0", "Y").unwrap().message.contains("X runs 3.5.21"));
        assert_eq!(
            (member_health.too_old_for("etcd:3.6.5-0", "X"), member_health.too_old_for("etcd:3.5.32-0", "Y")),
            (None, None)
        );
    }

    #[test]
    fn a_member_may_go_only_if_a_quorum_stays() {
        for (members, wanted, refusal) in [
            ("XYz", "z", ""),
            ("XYZ", "Z", ""),
            ("XY", "Y", ""),
            ("X1", "1", ""),
            ("XYz", "7a", ""),
            ("XYz", "Y", "would have no quorum"),
            ("XYz12", "Y", "would have no quorum"),
            ("Xy", "y", "has no quorum"),
            ("X1", "X", "last member"),
            ("XY", "W", "no member W"),
            ("XYY", "Y", "several"),
        ] {
            let message = member_health(members).removable(wanted).err().unwrap_or_default().message;
            assert!(
                message.contains(refusal) && message.is_empty() == refusal.is_empty(),
                "{members} {wanted}: {message}"
            );
        }
    }
}
