//! Apigee's proxies and shared flows. Each upload makes a revision, and a refresh takes the newest, whoever made it.

use semver::VersionReq;

use super::Absence;
use crate::model::{Action, Argument, Configured, Resource, Value};
use crate::phrase::some_of;
use crate::predict::{Basis, Instance, Prediction};
use crate::terraform::config::Outcome;

/// What Google's provider stores for the bundle's hash once anyone else has touched the object.
const FORGOTTEN: &str = "UNKNOWN";

/// A type that uploads a bundle, with a type that deploys its revisions.
pub struct Bundle {
    pub type_name: &'static str,
    deployed_by: &'static str,
    /// The deployment's attribute that holds the bundle's name.
    named_in: &'static str,
    pub style: &'static Style,
}

/// How one provider goes about it.
pub struct Style {
    /// The bundle's attribute that holds the newest revision.
    pub newest: &'static str,
    /// The bundle's attribute that holds the path of its zip.
    pub file: &'static str,
    /// The deployment's attribute that holds its environment.
    pub environment: &'static str,
    /// The provider hashes the file itself, and uploads it again when anyone else has touched the object.
    pub uploads_again: bool,
}

const APIGEE: &Style = &Style {
    newest: "revision",
    file: "bundle",
    environment: "environment_name",
    uploads_again: false,
};
const GOOGLE: &Style = &Style {
    newest: "latest_revision_id",
    file: "config_bundle",
    environment: "environment",
    uploads_again: true,
};

const BUNDLES: &[Bundle] = &[
    Bundle::new(
        "apigee_proxy",
        "apigee_proxy_deployment",
        "proxy_name",
        APIGEE,
    ),
    Bundle::new(
        "apigee_shared_flow",
        "apigee_shared_flow_deployment",
        "shared_flow_name",
        APIGEE,
    ),
    Bundle::new(
        "google_apigee_api",
        "google_apigee_api_deployment",
        "proxy_id",
        GOOGLE,
    ),
    Bundle::new(
        "google_apigee_api",
        "google_apigee_environment_api_revision_deployment",
        "api",
        GOOGLE,
    ),
    Bundle::new(
        "google_apigee_sharedflow",
        "google_apigee_sharedflow_deployment",
        "sharedflow_id",
        GOOGLE,
    ),
];

impl Bundle {
    const fn new(
        type_name: &'static str,
        deployed_by: &'static str,
        named_in: &'static str,
        style: &'static Style,
    ) -> Self {
        Self {
            type_name,
            deployed_by,
            named_in,
            style,
        }
    }

    pub fn of(instance: &Instance<'_>) -> Option<&'static Self> {
        BUNDLES
            .iter()
            .find(|bundle| bundle.type_name == instance.resource.type_name())
    }

    /// What a deployment deploys: the kind of bundle, and its name.
    pub fn deployed(deployment: &Resource) -> Option<(&'static Self, &str)> {
        let kind = BUNDLES
            .iter()
            .find(|bundle| bundle.deployed_by == deployment.type_name())?;
        Some((kind, deployment.attributes[kind.named_in].text()))
    }
}

/// What the next apply uploads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Upload {
    Nothing,
    /// A bundle that the user has changed.
    Changed,
    /// The same bundle once more.
    Again,
    /// One of those two.
    ChangedOrAgain,
    /// Whether the bundle has changed cannot be told.
    Perhaps,
}

/// Before 0.1.43 the provider took the last of the revisions, which the API sorts as text.
pub(super) fn as_refreshed(instance: &Instance<'_>, refreshed: Value) -> Value {
    let is_old =
        || VersionReq::parse("<0.1.43").is_ok_and(|old| instance.versions.all_satisfy(&old));
    match (
        instance
            .related
            .revisions
            .as_ref()
            .and_then(|revisions| revisions.listed_last),
        Bundle::of(instance),
    ) {
        (Some(last), Some(Bundle { style, .. })) if !style.uploads_again && is_old() => {
            refreshed.with([(style.newest, last.into())])
        }
        _ => refreshed,
    }
}

impl Upload {
    pub fn of(instance: &Instance<'_>) -> Self {
        let prediction = &instance.prediction;
        Self::predicted(instance, prediction, prediction.configured.as_deref())
    }

    fn predicted(
        instance: &Instance<'_>,
        prediction: &Prediction<'_>,
        configured: Option<&Configured>,
    ) -> Self {
        let Some(Bundle { style, .. }) = Bundle::of(instance) else {
            return Self::Nothing;
        };
        match (prediction.basis, prediction.action) {
            (Basis::State, _) => Self::Perhaps,
            (_, Action::Create | Action::Replace) => Self::Changed,
            (Basis::Plan, Action::NoOp) | (_, Action::Delete | Action::Forget) => Self::Nothing,
            _ if style.uploads_again => by_own_hash(instance, prediction),
            (_, Action::Update) => Self::Changed,
            _ if prediction.pending.is_empty() && !configured.is_some_and(reads_data) => {
                Self::Nothing
            }
            _ => Self::Perhaps,
        }
    }
}

/// An upload is an update, even where no argument differs.
pub(super) fn with_upload<'a>(
    instance: &Instance<'a>,
    mut prediction: Prediction<'a>,
    configured: Option<&Configured>,
) -> Prediction<'a> {
    let upload = Upload::predicted(instance, &prediction, configured);
    if prediction.action == Action::NoOp && !matches!(upload, Upload::Nothing | Upload::Perhaps) {
        prediction.action = Action::Update;
    }
    prediction
}

pub(super) fn only_uploads_again(instance: &Instance<'_>) -> bool {
    let is_unwritten =
        |name| instance.place(name).facts.computed && instance.writes(name) != Some(true);
    Upload::of(instance) == Upload::Again && instance.prediction.attributes().all(is_unwritten)
}

/// Whether the bundle comes from a data source such as `archive_file`.
fn reads_data(configured: &Configured) -> bool {
    ["bundle", "bundle_hash"]
        .into_iter()
        .filter_map(|name| configured.arguments.get(name))
        .any(Argument::reads_data)
}

fn by_own_hash(instance: &Instance<'_>, prediction: &Prediction<'_>) -> Upload {
    let (stored, file) = (instance.stored(), &prediction.desired["config_bundle"]);
    let uploaded = stored["detect_md5hash"]
        .as_str()
        .filter(|hash| *hash != FORGOTTEN);
    let is_unchanged = match file.as_str() {
        Some(_) if *file != stored["config_bundle"] => Some(false),
        path => {
            path.and_then(|path| Some(uploaded? == instance.root_module.folder.base64_md5(path)?))
        }
    };
    match (is_unchanged, is_disturbed(instance)) {
        (Some(false), _) => Upload::Changed,
        (Some(true), true) => Upload::Again,
        (None, true) => Upload::ChangedOrAgain,
        // The file that the plan saw may not be the one that is here.
        (_, false) if prediction.basis == Basis::Plan => Upload::Changed,
        (Some(true), false) => Upload::Nothing,
        (None, false) => Upload::Perhaps,
    }
}

/// Whether Google's provider forgets the hash at its refresh, or has done so.
pub fn is_disturbed(instance: &Instance<'_>) -> bool {
    let modified = |view: &Value| {
        view["meta_data"]
            .items()
            .first()
            .map(|meta| meta["last_modified_at"].clone())
    };
    instance.refreshed["detect_md5hash"].text() == FORGOTTEN
        || modified(instance.stored()) != modified(&instance.refreshed)
}

/// The number of a revision is known only once it is uploaded.
pub(super) fn after_apply(
    instance: &Instance<'_>,
    prediction: &Prediction<'_>,
    configured: &Configured,
    outcome: Outcome,
) -> Outcome {
    let upload = Upload::predicted(instance, prediction, Some(configured));
    match Bundle::of(instance).filter(|_| upload != Upload::Nothing) {
        Some(Bundle { style, .. }) => Outcome {
            value: outcome
                .value
                .with([style.newest, "revision"].map(|name| (name, Value::Unknown))),
            is_new: upload != Upload::Perhaps,
        },
        None => outcome,
    }
}

/// What runs in place of a deployment whose proxy or shared flow is still there.
pub(super) fn undeployed(instance: &Instance<'_>) -> Option<Absence> {
    const REDEPLOY: &str = "The provider cannot read a deployment that was undeployed. Deploy it again by hand, or drop \
                            it with `terraform state rm`, so that apply deploys it anew.";
    let (kind, name) = Bundle::deployed(instance.resource)?;
    let environment = instance.stored()[kind.style.environment].text();
    let revision = instance.stored()["revision"].text();
    let detail = match instance
        .related
        .revisions
        .as_ref()?
        .deployed
        .get(environment)
    {
        Some(running) => format!(
            "{environment} runs revision {} of {name}, not {revision}",
            some_of(running.iter(), 3)
        ),
        None => format!("{name} still exists, but no revision of it is deployed in {environment}"),
    };
    Some(Absence {
        detail,
        fails_plan: (instance.resource.provider.name == "apigee").then_some(REDEPLOY),
    })
}

/// A flow hook itself is always there.
pub(super) fn detached(instance: &Instance<'_>) -> Option<Absence> {
    let [point, environment] =
        ["flow_hook_point", "environment"].map(|name| instance.stored()[name].text());
    (instance.resource.type_name() == "google_apigee_flowhook").then(|| Absence {
        detail: format!("no shared flow is attached to {point} in {environment}"),
        fails_plan: None,
    })
}
