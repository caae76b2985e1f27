//! Gives findings and problems their lines in the configuration.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;

use crate::files;
use crate::model::{AttributePath, Excerpt, Location, Remark, Span};
use crate::predict::{Instance, PredictedModule};
use crate::secrets::Secrets;
use crate::terraform::RootModule;

/// The bytes of a line that are shown on either side of where a mark begins.
const MOST_BEFORE: usize = 60;
const MOST_AFTER: usize = 100;

pub struct Locator<'s> {
    secrets: &'s Secrets<'s>,
    files: RefCell<HashMap<Arc<Path>, Lines>>,
}

/// A file's name, and where each of its lines starts.
struct Lines(String, Vec<usize>);

impl<'s> Locator<'s> {
    pub fn new(secrets: &'s Secrets<'s>) -> Self {
        Self {
            secrets,
            files: RefCell::default(),
        }
    }

    /// Where the instance's block sets `path`, or else the block's first line.
    pub fn of_attribute(
        &self,
        instance: &Instance<'_>,
        path: Option<&AttributePath>,
    ) -> Option<Location> {
        let root_module = instance.root_module;
        let span = root_module
            .configuration
            .as_ref()?
            .locate(instance.address(), path)?;
        let is_secret = path.is_some_and(|path| {
            let name = path.root();
            instance
                .argument(name)
                .is_some_and(|it| self.secrets.mask(instance, &name.into(), &it.value) != it.value)
        });
        Some(self.location(root_module, &span, Some(instance).filter(|_| !is_secret)))
    }

    /// What kept parts of the configuration from being used.
    pub fn problems(&self, module: &PredictedModule<'_>) -> impl Iterator<Item = Remark> {
        let root_module = module.root_module;
        let parsing = root_module
            .configuration
            .iter()
            .flat_map(|configuration| configuration.problems());
        parsing
            .chain(root_module.variables.problems())
            .chain(&module.problems)
            .map(|problem| Remark {
                location: Some(self.location(root_module, &problem.span, None)),
                ..Remark::warning(self.secrets.scrub(&problem.message))
            })
    }

    /// Only a line of a known resource can be judged free of secrets, and so be shown.
    fn location(
        &self,
        root_module: &RootModule,
        Span { file, range }: &Span,
        instance: Option<&Instance<'_>>,
    ) -> Location {
        let parsed = root_module
            .configuration
            .as_ref()
            .and_then(|configuration| configuration.text(file));
        let unparsed =
            (parsed.is_none() && range.start > 0).then(|| files::read(file).unwrap_or_default());
        let text = parsed.or(unparsed.as_deref()).unwrap_or_default();
        let mut files = self.files.borrow_mut();
        let Lines(name, starts) = files.entry(file.clone()).or_insert_with(|| {
            Lines(
                files::display(file),
                [0].into_iter()
                    .chain(text.match_indices('\n').map(|(at, _)| at + 1))
                    .collect(),
            )
        });
        let offset = text.floor_char_boundary(range.start);
        let line = starts.partition_point(|&start| start <= offset);
        let (start, end) = (
            starts[line - 1],
            starts.get(line).copied().unwrap_or(text.len()),
        );
        let whole = text.get(start..end).unwrap_or_default().trim_end();
        let excerpt = instance
            .filter(|instance| whole.len() < 4096 && !self.secrets.is_in_line(instance, whole))
            .map(|_| {
                let at = (offset - start).min(whole.len());
                let from = whole.floor_char_boundary(at.saturating_sub(MOST_BEFORE));
                let text = whole[from..whole.floor_char_boundary(at + MOST_AFTER)].to_owned();
                Excerpt {
                    mark: at - from..(at - from + range.len()).min(text.len()),
                    text,
                }
            });
        let column = text
            .get(start..offset)
            .map_or(0, |before| before.chars().count())
            + 1;
        Location {
            file: name.clone(),
            line,
            column,
            excerpt,
        }
    }
}
