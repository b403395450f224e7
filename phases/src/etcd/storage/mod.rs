//! A member's data on disk, for when neither etcd nor its tools are there to ask.

mod bolt;
mod raft;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use aws_lc_rs::rand;
use nodectl_cluster::bundle::Hasher;
use nodectl_cluster::manifests::etcd::CLIENT_PORT;
use nodectl_host::durable;
use serde::{Deserialize, Serialize};

use self::bolt::{Bucket, Database};
use super::archive::Hashing;
use crate::clients::etcd::Member;

const DATABASE: &str = "member/snap/db";
const MEMBERS: &str = "members";
/// A snapshot is a database followed by its SHA-256.
const DIGEST_BYTES: u64 = 32;

#[derive(Serialize, Deserialize)]
struct StoredMember {
    id: u64,
    #[serde(default)]
    name: String,
    #[serde(rename = "peerURLs")]
    peer_urls: Vec<String>,
    #[serde(rename = "clientURLs", default, skip_serializing_if = "Vec::is_empty")]
    client_urls: Vec<String>,
}

/// The members that the data in `directory` knows of, or nothing if there is no data.
///
/// etcd before 3.5.20 wrote a member down only as it was added. So none is told as a learner, a name may be missing,
/// and client URLs that are missing are taken to be the usual ones.
pub fn members(directory: &Path) -> Result<Option<Vec<Member>>> {
    let path = directory.join(DATABASE);
    let read = || {
        if !path.try_exists()? && !directory.join("member/wal").try_exists()? {
            return Ok(None);
        }
        let member = |json: &Vec<u8>| {
            let StoredMember { id, name, peer_urls, mut client_urls } = serde_json::from_slice(json)?;
            if client_urls.is_empty() {
                let for_clients = |url: &String| Some(format!("{}:{CLIENT_PORT}", url.rsplit_once(':')?.0));
                client_urls = peer_urls.iter().filter_map(for_clients).collect();
            }
            Ok(Member { id, name, peer_urls, client_urls, is_learner: false })
        };
        Database::open(File::open(&path)?)?.bucket(MEMBERS)?.values().map(member).collect::<Result<_>>().map(Some)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Does what `etcdutl snapshot restore` does: moves `snapshot` into a new data directory, whose one member founds a
/// new cluster. It starts at `revision`, with all before that compacted.
pub fn restore(snapshot: &Path, directory: &Path, name: &str, peer_urls: &str, revision: i64) -> Result<()> {
    let file = File::options().read(true).write(true).open(snapshot)?;
    verify(&file)?;
    let peer_urls: Vec<_> = peer_urls.split(',').map(String::from).collect();
    let member = Member { id: random_id()?, name: name.into(), peer_urls: peer_urls.clone(), ..Member::default() };
    let stored = StoredMember { id: member.id, name: name.into(), peer_urls, client_urls: Vec::new() };
    let members = Bucket::from([(format!("{:x}", member.id).into(), serde_json::to_vec(&stored)?)]);

    let database = Database::open(file)?;
    let (mut meta, revision) = (database.bucket("meta")?, [&revision.to_be_bytes()[..], b"_", &[0; 8]].concat());
    meta.extend([
        ("consistent_index".into(), raft::INDEX.to_be_bytes().into()),
        ("term".into(), raft::TERM.to_be_bytes().into()),
        ("confState".into(), format!(r#"{{"voters":[{}]}}"#, member.id).into()),
        // etcd never starts below the revision of its last compaction.
        ("scheduledCompactRev".into(), revision.clone()),
        ("finishedCompactRev".into(), revision),
    ]);
    database.replace(&[("meta", meta), (MEMBERS, members), ("members_removed", Bucket::new())])?;

    for part in ["", "member", "member/snap", "member/wal"] {
        durable::make_directory(directory.join(part), 0o700)?;
    }
    fs::rename(snapshot, directory.join(DATABASE))?;
    raft::write(&directory.join("member"), &member, random_id()?)
}

fn verify(mut snapshot: &File) -> Result<()> {
    let (length, mut hashing) = (snapshot.metadata()?.len(), Hashing(io::sink(), Hasher::default()));
    io::copy(&mut snapshot.take(length.saturating_sub(DIGEST_BYTES)), &mut hashing)?;
    let mut stated = Vec::new();
    snapshot.read_to_end(&mut stated)?;
    let stated: String = stated.iter().map(|byte| format!("{byte:02x}")).collect();
    ensure!(hashing.1.digest().hex() == stated, "it does not match its checksum");
    Ok(())
}

fn random_id() -> Result<u64> {
    let mut bytes = [0; 8];
    rand::fill(&mut bytes).ok().context("the system has no random numbers")?;
    Ok(u64::from_ne_bytes(bytes))
}
