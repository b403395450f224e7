//! A rule as the kernel's little machine runs it. The numbers are those of `linux/netfilter/nf_tables.h`.

use std::net::IpAddr;

use super::wire::Messages;
use super::{Action, Family, Match, Rule, Side};

const VERDICT_REGISTER: u32 = 0;
const REGISTER: u32 = 1;
const SECOND_REGISTER: u32 = 2;

const EQUAL: u32 = 0;
const UNEQUAL: u32 = 1;
const AT_MOST: u32 = 3;
const AT_LEAST: u32 = 5;

const META_INPUT_NAME: u32 = 6;
const META_OUTPUT_NAME: u32 = 7;
const META_FAMILY: u32 = 15;
const META_PROTOCOL: u32 = 16;
const NETWORK_HEADER: u32 = 1;
const TRANSPORT_HEADER: u32 = 2;

const ICMPV6: u8 = 58;
const NEIGHBOUR_SOLICITATION: u8 = 135;
const NEIGHBOUR_ADVERTISEMENT: u8 = 136;
const ESTABLISHED_OR_RELATED: u32 = 0b110;
const FIB_ADDRESS_TYPE: u32 = 3;
const FIB_OF_DESTINATION: u32 = 2;
const LOCAL_ADDRESS: u32 = 2;
const DESTINATION_NAT: u32 = 1;
const FULLY_RANDOM_PORTS: u32 = 1 << 4;

pub fn encode<'a>(rule: &Rule, list: &'a mut Messages) -> &'a mut Messages {
    let mut program = Program(list);
    rule.matches.iter().for_each(|wanted| program.test(wanted));
    program.act(&rule.action);
    program.0
}

pub fn octets(address: IpAddr) -> Vec<u8> {
    match address {
        IpAddr::V4(address) => address.octets().into(),
        IpAddr::V6(address) => address.octets().into(),
    }
}

struct Program<'a>(&'a mut Messages);

impl Program<'_> {
    fn test(&mut self, wanted: &Match) {
        match wanted {
            Match::Address(side, range) => {
                self.load_address(*side, Family::of(range.addr()));
                if range.prefix_len() < range.max_prefix_len() {
                    self.mask(&octets(range.netmask()));
                }
                self.compare(EQUAL, &octets(range.network()));
            }
            Match::AddressIn(side, family, set) | Match::AddressNotIn(side, family, set) => {
                let is_inverted = matches!(wanted, Match::AddressNotIn(..));
                self.load_address(*side, *family);
                self.expression("lookup", |data| data.text(1, set).number(2, REGISTER).number(5, is_inverted.into()));
            }
            Match::Link(side, name) => {
                let padded: Vec<u8> = name.bytes().chain([0; 16]).take(16).collect();
                self.meta_is(if *side == Side::Source { META_INPUT_NAME } else { META_OUTPUT_NAME }, &padded);
            }
            Match::Ports(protocol, ports) => {
                self.meta_is(META_PROTOCOL, &[*protocol as u8]);
                self.load(TRANSPORT_HEADER, 2, 2);
                self.between(&ports.start().to_be_bytes(), &ports.end().to_be_bytes());
            }
            Match::TunnelId(id) => {
                self.load(TRANSPORT_HEADER, 12, 3);
                self.compare(EQUAL, &id.to_be_bytes()[1..]);
            }
            Match::Established => {
                self.expression("ct", |data| data.number(1, REGISTER).number(2, 0));
                self.mask(&ESTABLISHED_OR_RELATED.to_ne_bytes());
                self.compare(UNEQUAL, &[0; 4]);
            }
            Match::ToThisHost => {
                self.expression("fib", |data| {
                    data.number(1, REGISTER).number(2, FIB_ADDRESS_TYPE).number(3, FIB_OF_DESTINATION)
                });
                self.compare(EQUAL, &LOCAL_ADDRESS.to_ne_bytes());
            }
            Match::NeighbourDiscovery => {
                self.meta_is(META_PROTOCOL, &[ICMPV6]);
                self.load(TRANSPORT_HEADER, 0, 1);
                self.between(&[NEIGHBOUR_SOLICITATION], &[NEIGHBOUR_ADVERTISEMENT]);
            }
        }
    }

    fn act(&mut self, action: &Action) {
        match action {
            Action::Drop => self.verdict(|verdict| verdict.number(1, 0)),
            Action::Accept => self.verdict(|verdict| verdict.number(1, 1)),
            Action::Jump(chain) => self.verdict(|verdict| verdict.number(1, (-3_i32).cast_unsigned()).text(2, chain)),
            Action::Masquerade => self.expression("masq", |data| data.number(1, FULLY_RANDOM_PORTS)),
            Action::Redirect(target) => {
                for (register, value) in
                    [(REGISTER, octets(target.ip())), (SECOND_REGISTER, target.port().to_be_bytes().into())]
                {
                    self.expression("immediate", |data| data.number(1, register).nest(2, |it| it.bytes(1, &value)));
                }
                let family = number_of(Family::of(target.ip())).into();
                self.expression("nat", |data| {
                    data.number(1, DESTINATION_NAT).number(2, family).number(3, REGISTER).number(5, SECOND_REGISTER)
                });
            }
        }
    }

    fn load_address(&mut self, side: Side, family: Family) {
        self.meta_is(META_FAMILY, &[number_of(family)]);
        let (source, length) = if family == Family::V4 { (12, 4) } else { (8, 16) };
        self.load(NETWORK_HEADER, if side == Side::Source { source } else { source + length }, length);
    }

    fn load(&mut self, header: u32, offset: u32, length: u32) {
        self.expression("payload", |data| {
            data.number(1, REGISTER).number(2, header).number(3, offset).number(4, length)
        });
    }

    fn meta_is(&mut self, key: u32, value: &[u8]) {
        self.expression("meta", |data| data.number(1, REGISTER).number(2, key));
        self.compare(EQUAL, value);
    }

    fn mask(&mut self, mask: &[u8]) {
        self.expression("bitwise", |data| {
            data.number(1, REGISTER).number(2, REGISTER).number(3, mask.len() as u32);
            data.nest(4, |it| it.bytes(1, mask)).nest(5, |it| it.bytes(1, &vec![0; mask.len()]))
        });
    }

    fn between(&mut self, least: &[u8], most: &[u8]) {
        if least == most {
            return self.compare(EQUAL, least);
        }
        self.compare(AT_LEAST, least);
        self.compare(AT_MOST, most);
    }

    fn compare(&mut self, operator: u32, value: &[u8]) {
        self.expression("cmp", |data| data.number(1, REGISTER).number(2, operator).nest(3, |it| it.bytes(1, value)));
    }

    fn verdict(&mut self, fill: impl FnOnce(&mut Messages) -> &mut Messages) {
        self.expression("immediate", |data| data.number(1, VERDICT_REGISTER).nest(2, |value| value.nest(2, fill)));
    }

    fn expression(&mut self, name: &str, fill: impl FnOnce(&mut Messages) -> &mut Messages) {
        self.0.nest(1, |element| element.text(1, name).nest(2, fill));
    }
}

fn number_of(family: Family) -> u8 {
    if family == Family::V4 { 2 } else { 10 }
}
