//! The functions that read files. Terraform takes their bytes as they are, so nothing is decoded here.

use std::path::PathBuf;
use std::{fs, io};

use compact_str::CompactString;

use super::super::expression::STEPS_WORTH_KEEPING;
use super::super::term::Term;
use super::super::{Evaluator, Scope};
use super::encoding;
use crate::files;
use crate::model::Value;
use crate::terraform::config::native;
use crate::terraform::config::source::MOST_FILE_BYTES;
use crate::terraform::config::syntax::Expr;

/// Hashing is far quicker than evaluating.
const BYTES_PER_STEP: u64 = 1024;
const MOST_TEMPLATE_NAMES: usize = 256;

impl<'a> Evaluator<'a> {
    pub(super) fn read_file(&self, name: &str, arguments: &[Value]) -> Option<Value> {
        let (operation, [path]) = (name.strip_prefix("file")?, arguments) else {
            return None;
        };
        let path = self.file_path(path.as_str()?)?;
        if operation == "exists" {
            return (path.is_file() || !path.try_exists().ok()?).then(|| path.is_file().into());
        }
        // A pipe or a device might never end.
        let size = fs::metadata(&path)
            .ok()
            .filter(fs::Metadata::is_file)?
            .len();
        if !self.spend(STEPS_WORTH_KEEPING + usize::try_from(size / BYTES_PER_STEP).ok()?) {
            return None;
        }
        match operation {
            "" | "base64" if size > MOST_FILE_BYTES => None,
            "" => io::read_to_string(files::open(&path).ok()?)
                .ok()
                .map(Value::from),
            "base64" => Some(encoding::base64(&files::read_bytes(&path).ok()?)),
            _ => encoding::hash(operation, files::open(&path).ok()?),
        }
    }

    /// `None` for a path in the home folder, which may have been another user's.
    fn file_path(&self, written: &str) -> Option<PathBuf> {
        (!written.starts_with('~')).then(|| self.configuration.folder.path.join(written))
    }

    pub(super) fn template_file(
        &self,
        path: &Term,
        names: &Term,
        scope: Scope<'_, 'a>,
    ) -> Option<Term> {
        let text = self
            .read_file("file", &[path.known()?])
            .filter(|text| self.spend(text.text().len() / 4))?;
        let template = Expr {
            kind: native::parse_template(text.text())?,
            range: 0..0,
        };
        let names = names
            .entries()
            .filter(|names| names.len() <= MOST_TEMPLATE_NAMES)?;
        self.render(&template, &names, Scope::of(scope.module).passing())
            .map(|rendered| rendered.chosen_by(path))
    }

    fn render(
        &self,
        template: &Expr,
        names: &[(CompactString, Term)],
        scope: Scope<'_, 'a>,
    ) -> Option<Term> {
        match names {
            [] => self.evaluate(template, scope).ok(),
            [(name, value), rest @ ..] => scope.with(Some((name, value.clone())), |scope| {
                self.nested(|| self.render(template, rest, scope))?
            }),
        }
    }
}
