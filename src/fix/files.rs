//! The edited files on disk.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::summary::Fixes;
use crate::error::{Error, Result};
use crate::files;
use crate::terraform::RootModule;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// One file, before and after. The texts lack the byte order mark.
pub struct Rewrite<'t> {
    pub file: &'t Arc<Path>,
    pub mark: &'static str,
    pub old: &'t str,
    pub new: &'t str,
}

impl Fixes {
    /// Fails if any of the files is no longer what the audit read.
    pub fn rewrites<'t>(&'t self, root_module: &'t RootModule) -> Result<Vec<Rewrite<'t>>> {
        let rewrite = |(file, new): (&'t Arc<Path>, &'t Arc<str>)| {
            let old = root_module.text(file).unwrap_or_default();
            Ok(Rewrite {
                file,
                mark: unchanged(file, old)?,
                old,
                new,
            })
        };
        self.texts.iter().map(rewrite).collect()
    }
}

impl Rewrite<'_> {
    pub fn write(&self) -> Result<()> {
        let mark = unchanged(self.file, self.old)?;
        let [old, new] = [self.old, self.new].map(|text| [mark, text].concat());
        files::overwrite(self.file, old.as_bytes(), new.as_bytes())
    }
}

/// The file's byte order mark, if all after it is still `text`.
fn unchanged(file: &Path, text: &str) -> Result<&'static str> {
    let bytes = fs::read(file).unwrap_or_default();
    let mark = ["", BYTE_ORDER_MARK]
        .into_iter()
        .find(|mark| bytes.strip_prefix(mark.as_bytes()) == Some(text.as_bytes()));
    mark.ok_or_else(|| {
        Error::new(
            files::display(file),
            "changed after it was read, and was left alone",
            "run `tfaudit fix` again",
        )
    })
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::MetadataExt;

    use super::*;

    #[test]
    fn a_rewrite_keeps_the_file_itself_and_so_its_owner_mode_and_links() {
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("a.tf"), folder.path().join("b.tf"));
        fs::write(&file, "a long text").unwrap();
        fs::hard_link(&file, &link).unwrap();
        let rewrite = Rewrite {
            file: &file.as_path().into(),
            mark: "",
            old: "a long text",
            new: "short",
        };
        rewrite.write().unwrap();
        assert_eq!(fs::read_to_string(&link).unwrap(), "short");
        assert_eq!(fs::metadata(&file).unwrap().nlink(), 2);
    }
}
