//! The files of a zipped proxy or shared flow, as far as an import and an export keep them.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

use flate2::bufread::DeflateDecoder;
use rawzip::{CompressionMethod, ZipArchive};
use roxmltree::{Document, Node};
use sha2::{Digest, Sha256};

use crate::http::is_shallow;

/// Of all files of one zip, unpacked.
const MOST_BYTES: u64 = 256 << 20;

/// A digest of each file's meaning, by its path. The contents may hold secrets, and are not kept.
#[derive(Debug, PartialEq, Eq)]
pub struct BundleFiles(BTreeMap<String, [u8; 32]>);

enum Meaning {
    Bytes,
    /// The server may print it afresh.
    XmlTree,
}

impl BundleFiles {
    /// `None` for a zip that is damaged, too large, or holds no bundle.
    pub fn of_zip(zip: &[u8]) -> Option<Self> {
        let archive = ZipArchive::from_slice(zip).ok()?;
        let (mut files, mut allowance) = (BTreeMap::new(), MOST_BYTES);
        let mut headers = archive.entries();
        while let Some(header) = headers.next_entry().ok()? {
            let path = header.file_path().try_normalize().ok()?;
            let Some(meaning) = meaning(path.as_str()).filter(|_| !header.is_dir()) else {
                continue;
            };
            let entry = archive.get_entry(header.wayfinder()).ok()?;
            let unpacked: Box<dyn Read> = match header.compression_method() {
                CompressionMethod::STORE => Box::new(entry.data()),
                CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(entry.data())),
                _ => return None,
            };
            let mut contents = Vec::new();
            let mut checked = entry.verifying_reader(unpacked).take(allowance + 1);
            checked.read_to_end(&mut contents).ok()?;
            allowance = allowance.checked_sub(contents.len() as u64)?;
            let digest = match meaning {
                Meaning::XmlTree => tree_digest(&contents),
                Meaning::Bytes => None,
            };
            let digest = digest.unwrap_or_else(|| Sha256::digest(&contents).into());
            files.insert(path.as_str().to_owned(), digest);
        }
        (!files.is_empty()).then_some(Self(files))
    }

    /// The paths that differ, or that one side lacks.
    pub fn differences(&self, other: &Self) -> Vec<String> {
        let paths: BTreeSet<_> = self.0.keys().chain(other.0.keys()).collect();
        let differing = paths
            .into_iter()
            .filter(|path| self.0.get(*path) != other.0.get(*path));
        differing.cloned().collect()
    }
}

/// `None` for what the server writes itself (the descriptor and the manifests), or drops.
fn meaning(path: &str) -> Option<Meaning> {
    match Vec::from_iter(path.split('/'))[..] {
        ["apiproxy" | "sharedflowbundle", ref below @ ..] => match below {
            // What a file manager leaves in a folder, such as `.DS_Store`.
            [.., file] if file.starts_with('.') => None,
            ["resources", _, ..] => Some(Meaning::Bytes),
            ["manifests", _] => None,
            [_, file] if file.ends_with(".xml") => Some(Meaning::XmlTree),
            _ => None,
        },
        _ => None,
    }
}

/// Without the declaration, comments, the order of attributes and the blanks around text.
fn tree_digest(contents: &[u8]) -> Option<[u8; 32]> {
    let text = str::from_utf8(contents)
        .ok()
        .filter(|text| is_shallow(text))?;
    let document = Document::parse(text).ok()?;
    let mut hasher = Sha256::new();
    hash_element(document.root_element(), &mut hasher);
    Some(hasher.finalize().into())
}

fn hash_element(element: Node<'_, '_>, hasher: &mut Sha256) {
    let attributes: BTreeSet<_> = element
        .attributes()
        .map(|attribute| (attribute.namespace(), attribute.name(), attribute.value()))
        .collect();
    hasher.update(format!("<{:?}{attributes:?}", element.tag_name()));
    // A comment splits a text in two.
    let mut text = String::new();
    for child in element.children() {
        if child.is_text() {
            text.extend(child.text());
        } else if child.is_element() {
            hasher.update(format!("{:?}", text.trim()));
            text.clear();
            hash_element(child, hasher);
        }
    }
    hasher.update(format!("{:?}>", text.trim()));
}
