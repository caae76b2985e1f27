//! `.tfaudit.toml`.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use super::FailOn;
use super::ignore::Ignore;
use crate::error::{Error, Result};
use crate::files;
use crate::model::Location;

const FILE_NAME: &str = ".tfaudit.toml";
const HELP: &str = "the keys are `fail-on`, `catalog` and `[[ignore]]`; an ignore takes a `reason`, one or more of \
                    `address`, `rule` and `attribute`, and perhaps `until = 2030-01-31`";

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub fail_on: Option<FailOn>,
    /// Resolved against the file's folder.
    pub catalogs: Vec<PathBuf>,
    pub(super) ignores: Vec<(Ignore, Location)>,
    pub path: Option<PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Written {
    fail_on: Option<FailOn>,
    catalog: Vec<PathBuf>,
    ignore: Vec<Spanned<Ignore>>,
}

impl Settings {
    /// The nearest settings file in the folder or above it.
    pub fn find(folder: &Path) -> Option<PathBuf> {
        let folder = files::real_folder(folder)?;
        folder
            .ancestors()
            .map(|folder| folder.join(FILE_NAME))
            .find(|path| path.exists())
    }

    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(path, &files::read(path)?)
    }

    pub(super) fn parse(path: &Path, text: &str) -> Result<Self> {
        let file = files::display(path);
        let written: Written = files::parse_toml(&file, text, HELP)?;
        // Counted once, since a file may hold thousands of ignores.
        let after_breaks = text.match_indices('\n').map(|(offset, _)| offset + 1);
        let line_starts: Vec<_> = [0].into_iter().chain(after_breaks).collect();
        let locate = |ignore: Spanned<Ignore>| {
            let offset = ignore.span().start;
            let line = line_starts.partition_point(|&start| start <= offset);
            let column = text[line_starts[line - 1]..offset].chars().count() + 1;
            match ignore.get_ref().flaw() {
                Some(flaw) => Err(Error::new(
                    format_args!("{file}:{line}:{column}"),
                    flaw,
                    HELP,
                )),
                None => Ok((
                    ignore.into_inner(),
                    Location {
                        file: file.clone(),
                        line,
                        column,
                        excerpt: None,
                    },
                )),
            }
        };
        let folder = path.parent().unwrap_or(path);
        Ok(Self {
            fail_on: written.fail_on,
            catalogs: written
                .catalog
                .iter()
                .map(|catalog| folder.join(catalog))
                .collect(),
            ignores: written
                .ignore
                .into_iter()
                .map(locate)
                .collect::<Result<_>>()?,
            path: Some(path.to_owned()),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_nearest_file_is_found_and_its_catalogues_lie_beside_it() {
        let temporary = tempfile::tempdir().unwrap();
        let root = temporary.path().canonicalize().unwrap();
        fs::create_dir_all(root.join("envs/prod")).unwrap();
        fs::write(root.join(FILE_NAME), "").unwrap();
        fs::write(
            root.join("envs").join(FILE_NAME),
            "\u{feff}fail-on = 'error'\r\ncatalog = ['a.toml']\r\n",
        )
        .unwrap();

        let settings = Settings::load(&Settings::find(&root.join("envs/prod")).unwrap()).unwrap();
        assert_eq!(settings.fail_on, Some(FailOn::Error));
        assert_eq!(settings.catalogs, [root.join("envs/a.toml")]);
        assert_eq!(
            Settings::find(&root.join("envs/..")),
            Some(root.join(FILE_NAME))
        );
    }

    #[test]
    fn a_mistake_is_shown_at_its_line() {
        for (text, line, cause) in [
            ("\nfail_on = 'error'", 2, "unknown field `fail_on`"),
            ("fail-on = 'fatal'", 1, "unknown variant `fatal`"),
            (
                "[[ignore]]\nreason = 'r'\nrule = 'reordered'",
                3,
                "unknown variant `reordered`",
            ),
            (
                "[[ignore]]\nreason = 'r'\nadress = 'a.b'",
                3,
                "unknown field `adress`",
            ),
            (
                "\n[[ignore]]\nrule = 'changed'",
                2,
                "missing field `reason`",
            ),
            ("\n[[ignore]]\nrule = 'changed'\nreason = ' '", 2, "blank"),
            ("\n[[ignore]]\nreason = 'r'", 2, "every finding"),
            (
                "[[ignore]]\nrule = 'changed'\nreason = 'r'\nuntil = 'soon'",
                4,
                "not a date",
            ),
            (
                "[[ignore]]\nrule = 'changed'\nreason = 'r'\nuntil = 20300131",
                4,
                "not a date",
            ),
        ] {
            let error = Settings::parse(Path::new("s.toml"), text).unwrap_err();
            assert!(
                error.subject.starts_with(&format!("s.toml:{line}:"))
                    && error.cause.contains(cause),
                "{error}"
            );
        }
    }
}
