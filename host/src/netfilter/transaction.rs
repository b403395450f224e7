//! Changes a table in one step: a packet meets all of the old rules, or all of the new.

use std::collections::BTreeSet;
use std::io;
use std::net::IpAddr;

use anyhow::{Context, Result};
use rustix::io::Errno;

use super::expressions::{encode, octets};
use super::wire::{APPEND, CREATE, Messages, Socket, attribute};
use super::{Family, Hook, Rule, Table};

const NFTABLES: u16 = 10;
const BATCH_BEGIN: u16 = 16;
const BATCH_END: u16 = 17;
const INET: u8 = 1;
/// So many fit in one attribute.
const ELEMENTS_AT_ONCE: usize = 1000;

#[derive(Clone, Copy)]
enum Command {
    NewTable = 0,
    GetTable = 1,
    DeleteTable = 2,
    NewChain = 3,
    DeleteChain = 5,
    NewRule = 6,
    GetRule = 7,
    DeleteRules = 8,
    NewSet = 9,
    DeleteSet = 11,
    NewElements = 12,
    DeleteElements = 14,
}

impl Command {
    fn kind(self) -> u16 {
        NFTABLES << 8 | self as u16
    }
}

impl Table {
    /// Gives the kernel this table in place of any of its name.
    pub fn replace(&self) -> Result<()> {
        let mut transaction = Transaction::on(self.name);
        transaction.add(Command::DeleteTable, 0, |_| ());
        transaction.add(Command::NewTable, CREATE, |_| ());
        transaction.change(&Self::named(self.name), self);
        transaction.commit()
    }

    /// Writes only what differs from `old`, which the kernel has.
    pub fn update(&self, old: &Self) -> Result<()> {
        let mut transaction = Transaction::on(self.name);
        transaction.change(old, self);
        transaction.commit()
    }

    /// Adds these rules to the chains of the same names, which the kernel has. Whoever takes a rule away, or makes a
    /// chain anew, is kept waiting until no packet can be using the old; this is not.
    pub fn append(&self) -> Result<()> {
        let mut transaction = Transaction::on(self.name);
        self.chains.iter().for_each(|(name, chain)| transaction.append(name, &chain.rules));
        transaction.commit()
    }

    /// Whether the chains on hooks have their rules, which they have not once somebody has flushed the table.
    pub fn is_in_force(&self) -> Result<bool> {
        for (name, chain) in self.chains.iter().filter(|(_, chain)| chain.hook.is_some()) {
            let mut rules = 0;
            let filter = |request: &mut Messages| _ = request.text(1, self.name).text(2, name);
            let listed =
                Socket::open().and_then(|it| it.dump(Command::GetRule.kind(), INET, filter, |_, _| rules += 1));
            listed.with_context(|| format!("cannot read the nftables table {}", self.name))?;
            if rules != chain.rules.len() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

pub fn check_support() -> io::Result<()> {
    Socket::open()?.dump(Command::GetTable.kind(), INET, |_| (), |_, _| ())
}

pub fn remove_table(name: &'static str) -> Result<()> {
    let mut is_there = false;
    let note = |_, table: &[u8]| {
        is_there |= attribute(table, 1).and_then(|it| it.strip_suffix(&[0])) == Some(name.as_bytes());
    };
    // A kernel without nftables has no table either.
    let lacks_nftables = [Errno::PROTONOSUPPORT, Errno::INVAL, Errno::OPNOTSUPP];
    match Socket::open().and_then(|socket| socket.dump(Command::GetTable.kind(), INET, |_| (), note)) {
        Err(error) if Errno::from_io_error(&error).is_some_and(|errno| lacks_nftables.contains(&errno)) => {}
        listed => listed.context("cannot list the nftables tables")?,
    }
    if !is_there {
        return Ok(());
    }
    let mut transaction = Transaction::on(name);
    transaction.add(Command::DeleteTable, 0, |_| ());
    transaction.commit()
}

struct Transaction {
    table: &'static str,
    messages: Messages,
}

impl Transaction {
    /// It begins by making the table, if that is not there.
    fn on(table: &'static str) -> Self {
        let mut transaction = Self { table, messages: Messages::default() };
        transaction.messages.header(BATCH_BEGIN, 0, 0, NFTABLES);
        transaction.add(Command::NewTable, CREATE, |_| ());
        transaction
    }

    /// What a rule names is made before it, and deleted after it.
    fn change(&mut self, old: &Table, new: &Table) {
        let none = BTreeSet::new();
        for ((name, set), id) in new.sets.iter().zip(1..) {
            let had = old.sets.get(name).map(|set| &set.addresses);
            if had.is_none() {
                // The first number tells `nft` how to print the elements.
                let (kind, length) = if set.family == Family::V4 { (7, 4) } else { (8, 16) };
                self.add(Command::NewSet, CREATE, |it| {
                    _ = it.text(2, name).number(4, kind).number(5, length).number(10, id)
                });
            }
            let had = had.unwrap_or(&none);
            self.elements(Command::DeleteElements, name, had.difference(&set.addresses).copied().collect());
            self.elements(Command::NewElements, name, set.addresses.difference(had).copied().collect());
        }

        let changed = || new.chains.iter().filter(|&(name, chain)| old.chains.get(name) != Some(chain));
        let gone = || old.chains.keys().filter(|&name| !new.chains.contains_key(name));
        for (name, chain) in changed() {
            self.add(Command::NewChain, CREATE, |message| {
                message.text(3, name);
                if let Some((hook, priority)) = chain.hook {
                    let (kind, number) = hook.kind_and_number();
                    message.text(7, kind).nest(4, |it| it.number(1, number).number(2, priority.cast_unsigned()));
                }
            });
        }
        for name in changed().map(|(name, _)| name).chain(gone()) {
            self.add(Command::DeleteRules, 0, |message| _ = message.text(2, name));
        }
        changed().for_each(|(name, chain)| self.append(name, &chain.rules));
        gone().for_each(|name| self.add(Command::DeleteChain, 0, |message| _ = message.text(3, name)));
        for name in old.sets.keys().filter(|&name| !new.sets.contains_key(name)) {
            self.add(Command::DeleteSet, 0, |message| _ = message.text(2, name));
        }
    }

    fn append(&mut self, chain: &str, rules: &[Rule]) {
        for rule in rules {
            self.add(Command::NewRule, CREATE | APPEND, |it| _ = it.text(2, chain).nest(4, |list| encode(rule, list)));
        }
    }

    fn elements(&mut self, command: Command, set: &str, addresses: Vec<IpAddr>) {
        for some in addresses.chunks(ELEMENTS_AT_ONCE) {
            self.add(command, 0, |message| {
                message.text(2, set).nest(3, |list| {
                    some.iter().fold(list, |list, &address| {
                        list.nest(1, |element| element.nest(1, |key| key.bytes(1, &octets(address))))
                    })
                });
            });
        }
    }

    /// Every command has the table's name as its first attribute.
    fn add(&mut self, command: Command, flags: u16, fill: impl FnOnce(&mut Messages)) {
        self.messages.add(command.kind(), flags, INET, |message| fill(message.text(1, self.table)));
    }

    fn commit(mut self) -> Result<()> {
        self.messages.header(BATCH_END, 0, 0, NFTABLES);
        let sent = Socket::open().and_then(|socket| socket.send(&self.messages));
        sent.with_context(|| format!("cannot write the nftables table {}", self.table))
    }
}

impl Hook {
    fn kind_and_number(self) -> (&'static str, u32) {
        match self {
            Self::Prerouting => ("filter", 0),
            Self::Input => ("filter", 1),
            Self::Forward => ("filter", 2),
            Self::NatPrerouting => ("nat", 0),
            Self::NatOutput => ("nat", 3),
            Self::NatPostrouting => ("nat", 4),
        }
    }
}
