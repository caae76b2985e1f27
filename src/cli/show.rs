//! `tfaudit show`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::common::Common;
use super::{ExitStatus, output};
use crate::audit::Audit;
use crate::error::{Error, Result};
use crate::model::Address;
use crate::phrase::count;
use crate::report::text::printable;
use crate::secrets::Secrets;
use crate::terraform::RootModule;
use crate::{report, show};

const MOST_INSTANCES: usize = 20;
const MOST_NEAREST: usize = 3;

const EXAMPLES: &str = "\
Examples:
  tfaudit show digitalocean_loadbalancer.web
                                its configuration, state and live values
  tfaudit show aws_instance.web --plan plan.json
                                why it is replaced, and what dies with it
  tfaudit show 'module.app[\"eu\"].vcd_vapp.main' envs/prod";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// One instance, as `terraform state list` prints it
    #[arg(value_hint = ValueHint::Other)]
    address: String,
    /// A state or plan file, `-`, or a Terraform folder [default: the current folder]
    #[arg(value_name = "STATE")]
    path: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

/// It is no gate: whatever it finds, the exit code is 0.
pub fn run(arguments: &Arguments) -> Result<ExitStatus> {
    let options = arguments.common.options(arguments.path.as_slice(), &[])?;
    let root_modules = options.inputs.load(&options.environment)?;
    let address = resolve(&arguments.address, &root_modules)?;
    let audit = Audit::about(&address, root_modules, &options)?;
    let modules = audit.modules();
    let secrets = Secrets::new(&modules, &audit.live.credentials);
    // A plan that does not belong to its state comes after it, and tells more.
    let changes = audit.changes(&modules);
    let graph = &changes.graph;
    let id = graph.ids().rfind(|&id| *graph[id].address() == address);
    let id = id.expect("the audit is about an instance of one of its root modules");

    let mut report = audit.report(&changes, &secrets);
    let source = &graph[id].root_module.source.name;
    report
        .findings
        .retain(|finding| finding.address == address && finding.source == *source);
    report
        .resources
        .retain(|resource| resource.address == address && resource.source == *source);
    output::print(&report::render_detail(
        &show::detail(&changes, id, &secrets),
        &report,
        output::style(),
    ))?;
    Ok(ExitStatus::Passed)
}

/// The one instance that the text stands for.
fn resolve(text: &str, root_modules: &[RootModule]) -> Result<Address> {
    let planned = root_modules
        .iter()
        .flat_map(|root_module| &root_module.plan)
        .flat_map(|plan| &plan.changes);
    let stored = root_modules
        .iter()
        .flat_map(|root_module| &root_module.resources)
        .map(|resource| &resource.address);
    let known: BTreeSet<_> = stored
        .chain(planned.clone().map(|(address, _)| address))
        .collect();
    let Ok(typed) = text.parse::<Address>() else {
        return Err(unknown(text, &known));
    };
    let moved = || {
        planned
            .clone()
            .find(|(_, it)| it.change.previous_address.as_ref() == Some(&typed))
    };
    if let Some(address) = known.get(&typed).copied().or_else(|| Some(moved()?.0)) {
        return Ok(address.clone());
    }
    let is_instance = |it: &&Address| {
        it.block() == typed
            || Address {
                key: None,
                ..(*it).clone()
            } == typed
    };
    let is_declared = |root_module: &RootModule| {
        root_module
            .configuration
            .as_ref()
            .is_some_and(|it| it.declares(&typed))
    };
    match known
        .iter()
        .copied()
        .filter(is_instance)
        .collect::<Vec<_>>()
        .as_slice()
    {
        [only] => Ok((*only).clone()),
        [] if typed == typed.block() && root_modules.iter().any(is_declared) => Err(Error::new(
            text,
            "is declared, but has no instance yet",
            "give a plan that creates it, with --plan",
        )),
        [] => Err(unknown(text, &known)),
        several => {
            let more = several
                .len()
                .checked_sub(MOST_INSTANCES + 1)
                .map(|rest| format!("\n  and {} more", rest + 1));
            let help = format!(
                "name one:{}{}",
                listed(several.iter().copied().take(MOST_INSTANCES)),
                more.unwrap_or_default()
            );
            Err(Error::new(
                text,
                format_args!("has {}", count(several.len(), "instance")),
                help,
            ))
        }
    }
}

fn unknown(text: &str, known: &BTreeSet<&Address>) -> Error {
    // A module or a type that was left out costs nothing.
    let distance = |address: &&Address| {
        let spellings = [
            address.to_string(),
            address.local().to_string(),
            address.name.to_string(),
        ];
        spellings
            .map(|spelling| strsim::osa_distance(text, &spelling))
            .into_iter()
            .min()
    };
    let mut nearest: Vec<_> = known.iter().copied().collect();
    nearest.sort_by_cached_key(distance);
    let help = match nearest.is_empty() {
        true => "the state holds no resources: check the folder and `terraform workspace show`"
            .to_owned(),
        false => format!(
            "the nearest addresses are:{}",
            listed(nearest.into_iter().take(MOST_NEAREST))
        ),
    };
    Error::new(text, "is not the address of a managed resource here", help)
}

/// One on a line, quoted for a shell.
fn listed<'a>(addresses: impl Iterator<Item = &'a Address>) -> String {
    let quoted = |address: &Address| {
        let address = printable(&address.to_string()).into_owned();
        format!("\n  {}", shlex::try_quote(&address).unwrap_or_default())
    };
    addresses.map(quoted).collect()
}
