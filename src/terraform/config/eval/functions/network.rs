//! The functions on IP networks.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;

use crate::model::Value;

pub fn call(name: &str, arguments: &[Value]) -> Option<Value> {
    let (operation, (prefix, numbers)) = (name.strip_prefix("cidr")?, arguments.split_first()?);
    let network = prefix.as_str()?.parse::<IpNet>().ok()?.trunc();
    let numbers: Vec<i128> = numbers
        .iter()
        .map(|number| number.scalar()?.parse().ok())
        .collect::<Option<_>>()?;
    match (operation, numbers.as_slice()) {
        ("netmask", []) if network.addr().is_ipv4() => Some(network.netmask().to_string().into()),
        ("host", [host]) => {
            let from_start = if *host < 0 {
                size(network, 0)?.checked_add_signed(*host)?
            } else {
                host.unsigned_abs()
            };
            Some(address(network, from_start)?.to_string().into())
        }
        ("subnet", [bits, number]) => subnet(
            network,
            *bits,
            size(network, *bits)?.checked_mul((*number).try_into().ok()?)?,
        ),
        ("subnets", all) => {
            let mut free = 0_u128;
            let next = |bits: &i128| {
                let size = size(network, *bits).filter(|_| *bits > 0)?;
                let start = free.checked_next_multiple_of(size)?;
                free = start.checked_add(size)?;
                subnet(network, *bits, start)
            };
            all.iter().map(next).collect()
        }
        _ => None,
    }
}

/// The number of addresses in a subnet whose prefix is longer by `bits`.
fn size(network: IpNet, bits: i128) -> Option<u128> {
    let host_bits =
        (network.max_prefix_len() - network.prefix_len()).checked_sub(bits.try_into().ok()?)?;
    1_u128.checked_shl(host_bits.into())
}

fn address(network: IpNet, offset: u128) -> Option<IpAddr> {
    let address = match network.addr() {
        IpAddr::V4(start) => {
            Ipv4Addr::from(start.to_bits().checked_add(offset.try_into().ok()?)?).into()
        }
        IpAddr::V6(start) => Ipv6Addr::from(start.to_bits().checked_add(offset)?).into(),
    };
    network.contains(&address).then_some(address)
}

fn subnet(network: IpNet, bits: i128, offset: u128) -> Option<Value> {
    Some(
        format!(
            "{}/{}",
            address(network, offset)?,
            i128::from(network.prefix_len()) + bits
        )
        .into(),
    )
}
