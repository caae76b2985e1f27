//! A failed allocation ends the process with no word of its cause, so the least that a step needs is asked for first.

use crate::error::{Error, Result};

/// For each byte of a state or a plan.
const ROOM_PER_BYTE: u64 = 4;
/// For the views of one resource, beyond what its files took.
const ROOM_PER_RESOURCE: u64 = 1 << 10;
/// For those and its evaluated block.
const ROOM_PER_CONFIGURED_RESOURCE: u64 = 2 << 10;

pub fn ensure_room_for_file(name: &str, size: u64) -> Result<()> {
    ensure_room(name, size * ROOM_PER_BYTE)
}

/// `configured` of the resources have a configuration.
pub fn ensure_room_for_resources(resources: usize, configured: usize) -> Result<()> {
    let room = (resources - configured) as u64 * ROOM_PER_RESOURCE
        + configured as u64 * ROOM_PER_CONFIGURED_RESOURCE;
    ensure_room(&format!("the audit of {resources} resources"), room)
}

fn ensure_room(subject: &str, bytes: u64) -> Result<()> {
    let mut probe = Vec::<u8>::new();
    let reserved = probe.try_reserve_exact(bytes as usize);
    // The optimiser would take an allocation that is never used to have succeeded.
    drop(std::hint::black_box(probe));
    reserved.map_err(|_| {
        let mebibytes = bytes.div_ceil(1 << 20);
        Error::new(
            subject,
            format_args!("needs at least {mebibytes} MiB more memory, which is not at hand"),
            "raise the memory limit, or split the state",
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_room_that_cannot_be_had_is_an_error() {
        assert!(ensure_room_for_resources(1_000, 500).is_ok());
        let error = ensure_room_for_resources(1 << 50, 0).unwrap_err();
        assert_eq!(
            error.cause,
            "needs at least 1099511627776 MiB more memory, which is not at hand"
        );
    }
}
