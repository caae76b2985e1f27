//! Whether the revision in the state holds the files of the local zip.
//!
//! An export never has the uploaded zip's hash, and the server may fill in defaults. So a difference proves that the
//! revision is someone else's only beside another revision that does match.

use std::fs;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use md5::Md5;
use sha2::{Digest, Sha256};

use super::bundle_files::BundleFiles;
use super::location::Located;
use super::organization::Organization;
use crate::http::Failure;
use crate::model::{BundleMismatch, Remark, Value};
use crate::providers::run::ProviderRun;

/// The most other revisions of one bundle that are downloaded in search of the zip's files.
const MOST_EXPORTS: usize = 25;

/// `None` where the revision matches, or where there is nothing to compare.
pub async fn compare(
    run: &ProviderRun<'_>,
    api: &Organization<'_>,
    located: &Located<'_>,
    bundle: &Value,
    is_deployed: impl Fn(u64) -> bool,
) -> Option<BundleMismatch> {
    let [file, hash, revision] = if located.kind.is_googles() {
        ["config_bundle", "md5hash", "latest_revision_id"]
    } else {
        ["bundle", "bundle_hash", "revision"]
    }
    .map(|attribute| &located.resource.attributes[attribute]);
    let revision = revision.as_u64()?;
    let listed = bundle["revision"].items().iter().filter_map(Value::as_u64);
    let (same, mut others): (Vec<_>, Vec<_>) = listed.partition(|&other| other == revision);
    if same.is_empty() || others.is_empty() || !is_deployed(revision) {
        return None;
    }
    // A state takes the newest revision, so its own upload is most likely just before that.
    others.sort_by_key(|&other| (other > revision, other.abs_diff(revision)));
    others.truncate(MOST_EXPORTS);

    let local = applied_files(
        &run.folder_of(located.resource).join(file.text()),
        hash.text(),
    )?;
    search(api, located, &local, revision, &others)
        .await
        .unwrap_or_else(|failure| {
            run.remark(Remark::warning(format!(
                "whether Apigee runs the files of each local bundle was not checked, since an export failed: {failure}"
            )));
            None
        })
}

async fn search(
    api: &Organization<'_>,
    located: &Located<'_>,
    local: &BundleFiles,
    revision: u64,
    others: &[u64],
) -> Result<Option<BundleMismatch>, Failure> {
    let files = local.differences(&export(api, located, revision).await?);
    if files.is_empty() {
        return Ok(None);
    }
    let mut matching = None;
    for &other in others {
        if *local == export(api, located, other).await? {
            matching = Some(other);
            break;
        }
    }
    Ok(Some(BundleMismatch {
        revision,
        files,
        matching,
    }))
}

async fn export(
    api: &Organization<'_>,
    located: &Located<'_>,
    revision: u64,
) -> Result<BundleFiles, Failure> {
    let request = api
        .at(&located.path)
        .segment("revisions")
        .segment(revision.to_string())
        .query("format", "bundle")
        .accept("*/*");
    BundleFiles::of_zip(api.client.get(&request).await?.bytes()).ok_or_else(|| {
        Failure::new("the API's answer is not a zip of a bundle; check the endpoint and any proxy")
    })
}

/// The files of the zip, if the state's hash shows that it is the one that was applied.
fn applied_files(path: &Path, hash: &str) -> Option<BundleFiles> {
    // A pipe or a device might never end.
    let zip = path.is_file().then(|| fs::read(path).ok())??;
    let is_hash = |digest: &[u8]| {
        hash == BASE64_STANDARD.encode(digest) || hash.eq_ignore_ascii_case(&hex::encode(digest))
    };
    if is_hash(&Md5::digest(&zip)) || is_hash(&Sha256::digest(&zip)) {
        BundleFiles::of_zip(&zip)
    } else {
        None
    }
}
