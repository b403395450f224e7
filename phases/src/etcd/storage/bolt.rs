//! Just enough of bbolt's file format, which etcd's database has, to read and replace a small bucket.
//!
//! Two meta pages each name a root, and the newer counts. A root is a tree of pages whose values are the buckets.
//! Numbers are in the machine's byte order.

use std::collections::BTreeMap;
use std::fs::File;
use std::os::unix::fs::FileExt;

use anyhow::{Context, Result, bail, ensure};

const MAGIC: u32 = 0xED0C_DAED;
const VERSION: u32 = 2;
/// The size of a page's header, of each element after it, and of a bucket's header.
const HEADER: usize = 16;
const BRANCH_PAGE: u16 = 1;
const LEAF_PAGE: u16 = 2;
const META_PAGE: u16 = 4;
const BUCKET_ELEMENT: u32 = 1;
/// Has bbolt find the free pages by itself, as it always does for etcd.
const NO_FREELIST: u64 = u64::MAX;
/// Far more than a bucket of members takes. It also ends a walk through pages that form a circle.
const MAX_BUCKET_BYTES: u64 = 16 << 20;

pub type Bucket = BTreeMap<Vec<u8>, Vec<u8>>;

pub struct Database {
    file: File,
    meta: Meta,
}

#[derive(Clone, Copy)]
struct Meta {
    page_size: u32,
    root: u64,
    pages: u64,
    transaction: u64,
}

impl Database {
    pub fn open(file: File) -> Result<Self> {
        let first = Meta::read(&file, 0)?;
        let second = Meta::read(&file, first.page_size.into()).ok();
        let meta = second.filter(|second| second.transaction > first.transaction).unwrap_or(first);
        ensure!(meta.pages <= file.metadata()?.len() / u64::from(meta.page_size), "its end is missing");
        Ok(Self { file, meta })
    }

    /// Empty if there is no such bucket.
    pub fn bucket(&self, name: &str) -> Result<Bucket> {
        let Some(value) = self.tree(self.meta.root)?.remove(name.as_bytes()) else { return Ok(Bucket::new()) };
        match u64::from_ne_bytes(field(&value, 0)?) {
            // A small bucket's one page follows its header.
            0 => leaf(part(&value, HEADER, value.len().saturating_sub(HEADER))?),
            root => self.tree(root),
        }
    }

    /// Writes a new root, which has these buckets in place of their namesakes, at the end of the file.
    pub fn replace(self, buckets: &[(&str, Bucket)]) -> Result<()> {
        let (mut root, page_size) = (self.tree(self.meta.root)?, u64::from(self.meta.page_size));
        for (name, bucket) in buckets {
            root.insert(name.as_bytes().into(), [vec![0; HEADER], leaf_page(0, 0, bucket)?].concat());
        }
        let mut page = leaf_page(self.meta.pages, BUCKET_ELEMENT, &root)?;
        let length = (page.len() as u64).div_ceil(page_size);
        page[12..HEADER].copy_from_slice(&u32::try_from(length - 1)?.to_ne_bytes());
        self.file.write_all_at(&page, self.meta.pages * page_size)?;
        let meta = Meta { root: self.meta.pages, pages: self.meta.pages + length, ..self.meta };
        self.file.set_len(meta.pages * page_size)?;
        [1, 2]
            .into_iter()
            .try_for_each(|later| Meta { transaction: meta.transaction.wrapping_add(later), ..meta }.write(&self.file))
    }

    fn tree(&self, root: u64) -> Result<Bucket> {
        let (mut bucket, mut pending, mut room) = (Bucket::new(), vec![root], MAX_BUCKET_BYTES);
        let page_size = u64::from(self.meta.page_size);
        while let Some(id) = pending.pop() {
            ensure!(id < self.meta.pages, "it has no page {id}");
            let mut header = [0; HEADER];
            self.file.read_exact_at(&mut header, id * page_size)?;
            ensure!(u64::from_ne_bytes(field(&header, 0)?) == id, "page {id} is damaged");
            let length = (u64::from(u32::from_ne_bytes(field(&header, 12)?)) + 1) * page_size;
            room = room.checked_sub(length).context("a bucket is too large")?;
            let mut page = vec![0; length as usize];
            self.file.read_exact_at(&mut page, id * page_size)?;
            match u16::from_ne_bytes(field(&page, 8)?) {
                LEAF_PAGE => bucket.append(&mut leaf(&page)?),
                BRANCH_PAGE => {
                    for at in elements(&page)? {
                        pending.push(u64::from_ne_bytes(field(&page, at + 8)?));
                    }
                }
                _ => bail!("page {id} is damaged"),
            }
        }
        Ok(bucket)
    }
}

impl Meta {
    fn read(file: &File, offset: u64) -> Result<Self> {
        let mut bytes = [0; 64];
        file.read_exact_at(&mut bytes, offset + HEADER as u64).context("it is too short")?;
        let (short, long) =
            (|at| field(&bytes, at).map(u32::from_ne_bytes), |at| field(&bytes, at).map(u64::from_ne_bytes));
        let is_sound = (short(0)?, short(4)?) == (MAGIC, VERSION) && long(56)? == fnv_1a(&bytes[..56]);
        ensure!(is_sound && short(8)? >= 512, "it is damaged, or in a format that is unknown here");
        Ok(Self { page_size: short(8)?, root: long(16)?, pages: long(40)?, transaction: long(48)? })
    }

    fn write(self, file: &File) -> Result<()> {
        let id = self.transaction % 2;
        let mut page = page_header(id, META_PAGE, 0);
        page.extend([MAGIC, VERSION, self.page_size, 0].map(u32::to_ne_bytes).as_flattened());
        page.extend([self.root, 0, NO_FREELIST, self.pages, self.transaction].map(u64::to_ne_bytes).as_flattened());
        page.extend(fnv_1a(&page[HEADER..]).to_ne_bytes());
        Ok(file.write_all_at(&page, id * u64::from(self.page_size))?)
    }
}

/// Where each of a page's elements begins.
fn elements(page: &[u8]) -> Result<impl Iterator<Item = usize>> {
    Ok((1..=usize::from(u16::from_ne_bytes(field(page, 10)?))).map(|index| index * HEADER))
}

/// An element has flags, the distance to its key, and the lengths of the key and of the value that follows it.
fn leaf(page: &[u8]) -> Result<Bucket> {
    let mut room = page.len();
    let entry = |at: usize| {
        let number = |offset| field(page, at + offset).map(|bytes| u32::from_ne_bytes(bytes) as usize);
        let (key, value) = (number(8)?, number(12)?);
        let both = part(page, at.saturating_add(number(4)?), key.saturating_add(value))?;
        room = room.checked_sub(both.len()).context("a page is damaged")?;
        Ok((both[..key].to_vec(), both[key..].to_vec()))
    };
    elements(page)?.map(entry).collect()
}

fn leaf_page(id: u64, flags: u32, bucket: &Bucket) -> Result<Vec<u8>> {
    let (mut page, mut contents) = (page_header(id, LEAF_PAGE, bucket.len().try_into()?), Vec::new());
    for (index, (key, value)) in bucket.iter().enumerate() {
        page.extend(flags.to_ne_bytes());
        for number in [(bucket.len() - index) * HEADER + contents.len(), key.len(), value.len()] {
            page.extend(u32::try_from(number)?.to_ne_bytes());
        }
        contents.extend(key.iter().chain(value));
    }
    Ok([page, contents].concat())
}

/// It ends with the number of further pages that this one runs over.
fn page_header(id: u64, kind: u16, count: u16) -> Vec<u8> {
    [&id.to_ne_bytes()[..], &kind.to_ne_bytes(), &count.to_ne_bytes(), &[0; 4]].concat()
}

fn part(bytes: &[u8], at: usize, length: usize) -> Result<&[u8]> {
    bytes.get(at..).and_then(|rest| rest.get(..length)).context("a page is damaged")
}

fn field<const N: usize>(bytes: &[u8], at: usize) -> Result<[u8; N]> {
    Ok(part(bytes, at, N)?.try_into()?)
}

fn fnv_1a(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

#[cfg(test)]
mod tests {
    use nodectl_host::durable::Draft;

    use super::*;

    const PAGE: u32 = 512;

    fn empty() -> File {
        let file = Draft::new(&std::env::temp_dir().join("db")).unwrap().file().try_clone().unwrap();
        file.set_len(3 * u64::from(PAGE)).unwrap();
        file.write_all_at(&page_header(2, LEAF_PAGE, 0), 2 * u64::from(PAGE)).unwrap();
        Meta { page_size: PAGE, root: 2, pages: 3, transaction: 0 }.write(&file).unwrap();
        file
    }

    fn open(file: &File) -> Result<Database> {
        Database::open(file.try_clone()?)
    }

    fn bucket(entries: u8) -> Bucket {
        (0..entries).map(|key| (vec![key], vec![key; 100])).collect()
    }

    #[test]
    fn a_replaced_bucket_leaves_the_others() {
        let file = empty();
        open(&file).unwrap().replace(&[("kept", bucket(20)), ("replaced", bucket(3))]).unwrap();
        open(&file).unwrap().replace(&[("replaced", bucket(1))]).unwrap();
        let read = ["kept", "replaced", "absent"].map(|name| open(&file).unwrap().bucket(name).unwrap());
        assert_eq!(read, [20, 1, 0].map(bucket));
    }

    #[test]
    fn pages_that_form_a_circle_or_point_past_the_end_are_an_error() {
        for (child, cause) in [(2, "too large"), (u64::MAX, "no page")] {
            let (file, element) = (empty(), [0, child].map(u64::to_ne_bytes).concat());
            file.write_all_at(&[page_header(2, BRANCH_PAGE, 1), element].concat(), 2 * u64::from(PAGE)).unwrap();
            assert!(open(&file).unwrap().bucket("any").unwrap_err().to_string().contains(cause));
        }
    }

    #[test]
    fn no_cut_passes_for_a_database() {
        let file = empty();
        open(&file).unwrap().replace(&[("members", bucket(2))]).unwrap();
        for length in (0..file.metadata().unwrap().len()).rev() {
            file.set_len(length).unwrap();
            assert!(open(&file).is_err(), "at {length}");
        }
    }
}
