//! Which versions of a provider may be in use.

use std::fmt;

use semver::{Version, VersionReq};

/// Stands for "any later number" in a bound such as 1.16.*.
const LAST: u64 = 1_000_000;

/// Every version from `oldest` to `newest`, both included.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Versions {
    oldest: Version,
    newest: Version,
}

/// Whether a fact holds for the versions that may be in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    Yes,
    /// Only for the older of them.
    Perhaps,
    No,
}

impl Default for Versions {
    fn default() -> Self {
        Self {
            oldest: Version::new(0, 0, 0),
            newest: Version::new(LAST, 0, 0),
        }
    }
}

impl Versions {
    pub fn exactly(version: &Version) -> Self {
        let release = Version::new(version.major, version.minor, version.patch);
        Self {
            oldest: release.clone(),
            newest: release,
        }
    }

    pub fn since(version: &Version) -> Self {
        Self {
            oldest: version.clone(),
            ..Self::default()
        }
    }

    pub fn before(version: &Version) -> Self {
        let newest = match *version {
            Version {
                major,
                minor: 0,
                patch: 0,
                ..
            } => Version::new(major.saturating_sub(1), LAST, 0),
            Version {
                major,
                minor,
                patch: 0,
                ..
            } => Version::new(major, minor - 1, LAST),
            Version {
                major,
                minor,
                patch,
                ..
            } => Version::new(major, minor, patch - 1),
        };
        Self {
            newest,
            ..Self::default()
        }
    }

    /// Narrows to what `other` allows too. Evidence that contradicts what is known already is passed over.
    pub fn narrow(self, other: Self) -> Self {
        let both = Self {
            oldest: other.oldest.max(self.oldest.clone()),
            newest: other.newest.min(self.newest.clone()),
        };
        if both.oldest <= both.newest {
            both
        } else {
            self
        }
    }

    /// Narrows by one of Terraform's constraints, such as `~> 1.12, != 1.13.0`.
    pub fn constrain(self, constraint: &str) -> Self {
        constraint
            .split(',')
            .filter_map(Self::allowed_by)
            .fold(self, Self::narrow)
    }

    fn allowed_by(term: &str) -> Option<Self> {
        let (operator, number) = term.split_at(term.find(|c: char| c.is_ascii_digit())?);
        let release = number.trim().split(['-', '+']).next()?;
        let parts: Vec<u64> = release
            .split('.')
            .map(|part| part.parse::<u32>().ok().map(u64::from))
            .collect::<Option<_>>()?;
        let part = |index: usize| parts.get(index).copied().unwrap_or_default();
        let (version, next) = (
            Version::new(part(0), part(1), part(2)),
            Version::new(part(0), part(1), part(2) + 1),
        );
        Some(match operator.trim_matches([' ', 'v']) {
            "" | "=" => Self::exactly(&version),
            ">=" => Self::since(&version),
            ">" => Self::since(&next),
            "<" => Self::before(&version),
            "<=" => Self::before(&next),
            "~>" if parts.len() > 2 => Self {
                newest: Version::new(part(0), part(1), LAST),
                oldest: version,
            },
            "~>" => Self {
                newest: Version::new(part(0), LAST, 0),
                oldest: version,
            },
            _ => return None,
        })
    }

    /// Where the version is open, the newest is the likelier: it is what `terraform init` selects.
    pub fn satisfy(&self, requirement: &VersionReq) -> Holds {
        match (
            requirement.matches(&self.oldest),
            requirement.matches(&self.newest),
        ) {
            (_, true) => Holds::Yes,
            (true, false) => Holds::Perhaps,
            (false, false) => Holds::No,
        }
    }

    pub fn all_satisfy(&self, requirement: &VersionReq) -> bool {
        requirement.matches(&self.oldest) && requirement.matches(&self.newest)
    }
}

impl fmt::Display for Versions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.oldest == self.newest {
            self.oldest.fmt(f)
        } else {
            f.write_str("of uncertain version")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constraint_decides_whether_an_old_fault_holds() {
        let fault = "<1.17.0".parse().unwrap();
        for (constraint, holds) in [
            ("1.12.0", Holds::Yes),
            ("= v1.17.0", Holds::No),
            ("~> 1.12.0", Holds::Yes),
            ("~> 1.12", Holds::Perhaps),
            ("~> 2.0", Holds::No),
            (">= 1.0, < 1.17", Holds::Yes),
            ("<= 1.17", Holds::Perhaps),
            ("!= 1.2, nonsense", Holds::Perhaps),
        ] {
            assert_eq!(
                Versions::default().constrain(constraint).satisfy(&fault),
                holds,
                "{constraint}"
            );
        }
    }
}
