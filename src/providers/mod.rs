//! Asks the APIs what they hold. Providers observe, and never judge.

mod apigee;
mod digitalocean;
mod lookup;
mod oneandone;
mod opc;
mod run;
mod settings;
#[cfg(test)]
mod testing;
mod vcd;
mod view;
mod xml;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures::future::{LocalBoxFuture, join_all};

use self::run::ProviderRun;
use self::settings::{Setting, Settings};
use crate::error::{Error, Result};
use crate::http::{Failure, Limits, Network};
use crate::model::{
    Account, Context, Live, Observation, ProviderBlock, Remark, Resource, UnmanagedObject,
};

const PROVIDERS: &[Provider] = &[
    apigee::PROVIDER,
    apigee::GOOGLE_PROVIDER,
    digitalocean::PROVIDER,
    oneandone::PROVIDER,
    opc::PROVIDER,
    vcd::PROVIDER,
];

/// The client of one Terraform provider's API.
struct Provider {
    /// As in [`crate::model::ProviderRef::name`].
    names: &'static [&'static str],
    /// The settings that hold secrets.
    credentials: &'static [Setting],
    context: fn(&Settings) -> Context,
    observe: for<'a> fn(&'a ProviderRun<'a>) -> LocalBoxFuture<'a, Observations>,
}

/// One for each resource of a run, in order; or why all of them are unreadable.
type Observations = Result<Vec<Observation>, Failure>;

pub type Environment = BTreeMap<String, String>;

/// Resources that share one provider configuration.
pub struct Group<'a> {
    /// As in [`crate::model::ProviderRef::name`].
    pub provider: &'a str,
    pub block: &'a ProviderBlock,
    pub resources: Vec<&'a Resource>,
    /// The folder of each resource's root module, where relative files are looked for.
    pub folders: Vec<&'a Path>,
    /// With `--unmanaged`, every managed resource of every given state, whatever its provider or type.
    pub all_managed: Option<&'a [&'a Resource]>,
    /// Whether an observation shows a resource gone or really changed.
    pub has_drifted: &'a dyn Fn(&Resource, &Observation) -> bool,
}

#[derive(Debug)]
pub struct Observed {
    /// `None` where the settings did not lead to an API.
    pub account: Option<Account>,
    /// One for each resource of the group, in order.
    pub observations: Vec<Observation>,
    pub remarks: Vec<Remark>,
    /// Sorted.
    pub unmanaged: Vec<UnmanagedObject>,
    /// Why some objects could not be listed for `--unmanaged`.
    pub failed_listings: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// For the whole run.
    pub timeout: Option<Duration>,
    pub ca_cert: Option<PathBuf>,
}

#[derive(Debug)]
pub struct Outcome {
    pub groups: Vec<Observed>,
    pub requests: usize,
}

/// Observes all groups side by side. An API's failure is an observation; only bad options are an error.
pub fn observe(groups: &[Group], environment: &Environment, options: &Options) -> Result<Outcome> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|cause| {
            Error::new(
                "the network",
                format_args!("cannot be used: {cause}"),
                "raise the limit on open files, or use --offline",
            )
        })?;
    let network = Network::new(
        Limits::default(),
        options.timeout,
        options.ca_cert.as_deref(),
    )?;
    let groups = runtime.block_on(join_all(
        groups
            .iter()
            .map(|group| observe_group(group, environment, &network)),
    ));
    // Dropping the runtime would wait for a name lookup that hangs.
    runtime.shutdown_background();
    Ok(Outcome {
        groups,
        requests: network.requests(),
    })
}

/// What the settings tell without a request.
pub fn context(provider: &str, block: &ProviderBlock, environment: &Environment) -> Context {
    find(provider)
        .map(|found| {
            (found.context)(&Settings {
                provider,
                block,
                environment,
            })
        })
        .unwrap_or_default()
}

/// Every value that a credential setting has, in use or overridden, so that output can be cleared of it.
pub fn credentials(
    provider: &str,
    block: &ProviderBlock,
    environment: &Environment,
) -> Vec<String> {
    let settings = Settings {
        provider,
        block,
        environment,
    };
    let secret = find(provider)
        .into_iter()
        .flat_map(|found| found.credentials);
    secret
        .flat_map(|setting| settings.candidates(setting))
        .map(|value| value.trim().to_owned())
        .collect()
}

pub fn is_credential(provider: &str, argument: &str) -> bool {
    find(provider).is_some_and(|found| {
        found
            .credentials
            .iter()
            .any(|setting| setting.argument == argument)
    })
}

/// Whether the type belongs to one of the APIs, read live or not. Of Google's, only Apigee is one.
pub fn is_of_supported_api(provider: &str, type_name: &str) -> bool {
    if apigee::GOOGLE_PROVIDER.names.contains(&provider) {
        return type_name.starts_with("google_apigee_");
    }
    find(provider).is_some()
}

fn find(name: &str) -> Option<&'static Provider> {
    PROVIDERS
        .iter()
        .find(|provider| provider.names.contains(&name))
}

async fn observe_group(
    group: &Group<'_>,
    environment: &Environment,
    network: &Network,
) -> Observed {
    let run = ProviderRun::new(group, environment, network);
    let all = |live: Live| vec![live.into(); group.resources.len()];
    let observations = match find(group.provider) {
        Some(provider) => (provider.observe)(&run)
            .await
            .unwrap_or_else(|failure| all(failure.into())),
        None => all(Live::Unsupported),
    };
    run.conclude(observations)
}

impl From<Failure> for Live {
    fn from(failure: Failure) -> Self {
        Self::Unreadable(failure.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::testing::{block, environment, resource};
    use super::*;
    use crate::value;

    #[test]
    fn each_group_has_its_own_outcome() {
        let (block, thing) = (
            ProviderBlock::default(),
            resource("digitalocean_vpc", value!({"id": "a"})),
        );
        let group = |provider| Group {
            provider,
            block: &block,
            folders: vec![Path::new(".")],
            resources: vec![&thing],
            all_managed: None,
            has_drifted: &|_, _| false,
        };
        let outcome = observe(
            &[group("other"), group("digitalocean")],
            &environment(&[]),
            &Options::default(),
        )
        .unwrap();
        assert_eq!(outcome.requests, 0);
        assert_eq!(outcome.groups[0].observations, [Live::Unsupported.into()]);
        let Live::Unreadable(reason) = &outcome.groups[1].observations[0].live else {
            panic!("read without a token")
        };
        assert!(
            reason.contains("DIGITALOCEAN_TOKEN or DIGITALOCEAN_ACCESS_TOKEN"),
            "{reason}"
        );
    }

    #[test]
    fn a_ca_cert_must_hold_a_certificate() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for text in [
            "words",
            "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n",
        ] {
            std::fs::write(&file, text).unwrap();
            let options = Options {
                timeout: None,
                ca_cert: Some(file.path().into()),
            };
            assert_eq!(
                observe(&[], &environment(&[]), &options).unwrap_err().cause,
                "holds no valid certificate"
            );
        }
    }

    #[test]
    fn overridden_credentials_are_secrets_too() {
        let environment = environment(&[
            ("DIGITALOCEAN_TOKEN", ""),
            ("DIGITALOCEAN_ACCESS_TOKEN", "second\n"),
        ]);
        assert_eq!(
            credentials(
                "digitalocean",
                &block(value!({"token": "first"})),
                &environment
            ),
            ["first", "second"]
        );
    }
}
