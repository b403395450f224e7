//! The raft state of a member that is alone in a new cluster: a snapshot, and a log that goes on from there.
//!
//! With a log that began at its first entry, a member that joins later would be sent that log and never the database.

use std::path::Path;

use anyhow::Result;
use nodectl_host::durable::{self, PRIVATE};
use prost::Message;
use serde_json::{Value, json};

use self::wire::{
    ConfState, HardState, Identity, Record, RecordType, Snapshot, SnapshotFile, SnapshotMetadata, SnapshotRecord,
};
use crate::clients::etcd::Member;

mod wire {
    tonic::include_proto!("raft");
}

pub const TERM: u64 = 1;
pub const INDEX: u64 = 1;

/// `directory` is the one named `member`.
pub fn write(directory: &Path, member: &Member, cluster_id: u64) -> Result<()> {
    let conf_state = Some(ConfState { voters: vec![member.id] });
    let metadata = Some(SnapshotMetadata { conf_state: conf_state.clone(), index: INDEX, term: TERM });
    let data = Snapshot { data: v2_store(member).to_string().into(), metadata }.encode_to_vec();
    let snapshot = SnapshotFile { crc: crc_32c(0, &data), data }.encode_to_vec();
    durable::write(directory.join(format!("snap/{TERM:016x}-{INDEX:016x}.snap")), snapshot, PRIVATE)?;

    let log = log([
        (RecordType::Checksum, Vec::new()),
        (RecordType::Identity, Identity { member_id: member.id, cluster_id }.encode_to_vec()),
        (RecordType::Snapshot, SnapshotRecord { index: Some(0), term: Some(0), conf_state: None }.encode_to_vec()),
        (RecordType::HardState, HardState { term: TERM, vote: member.id, commit: INDEX }.encode_to_vec()),
        (RecordType::Snapshot, SnapshotRecord { index: Some(INDEX), term: Some(TERM), conf_state }.encode_to_vec()),
    ]);
    durable::write(directory.join(format!("wal/{0:016x}-{0:016x}.wal", 0)), log, PRIVATE)
}

/// Each record is padded to eight bytes, and follows its length, whose top byte tells of the padding.
fn log(records: impl IntoIterator<Item = (RecordType, Vec<u8>)>) -> Vec<u8> {
    let (mut log, mut crc) = (Vec::new(), 0);
    for (kind, data) in records {
        crc = crc_32c(crc, &data);
        let record = Record { r#type: kind.into(), crc: Some(crc), data }.encode_to_vec();
        let padding = record.len().next_multiple_of(8) - record.len();
        let mark = if padding == 0 { 0 } else { (0x80 | padding as u64) << 56 };
        log.extend((record.len() as u64 | mark).to_le_bytes());
        log.extend(record);
        log.resize(log.len() + padding, 0);
    }
    log
}

/// etcd 3.5 takes its members from here, and not from the database.
fn v2_store(member: &Member) -> Value {
    let (id, own) = (format!("{:x}", member.id), format!("/0/members/{:x}", member.id));
    let directory = |path: &str, children: Value| json!({"Path": path, "Children": children});
    let file = |name: &str, value: Value| json!({"Path": format!("{own}/{name}"), "Value": value.to_string()});
    let attributes = json!({"raftAttributes": file("raftAttributes", json!({"peerURLs": member.peer_urls}))});
    let members = directory("/0/members", json!({id: directory(&own, attributes)}));
    let root = json!({"0": directory("/0", json!({"members": members})), "1": directory("/1", json!({}))});
    json!({"Root": directory("/", root)})
}

/// Goes on from `crc`.
fn crc_32c(crc: u32, bytes: &[u8]) -> u32 {
    let shift = |crc: u32, _| (crc >> 1) ^ (0x82F6_3B78 * (crc & 1));
    !bytes.iter().fold(!crc, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_checksum_is_castagnolis() {
        assert_eq!(crc_32c(crc_32c(0, b"1234"), b"56789"), 0xE306_9283);
    }
}
