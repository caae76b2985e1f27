//! Where a value comes from.

use std::collections::BTreeSet;
use std::rc::Rc;

use compact_str::CompactString;
use foldhash::HashSet;

use crate::model::Reference;

#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub sensitive: bool,
    /// It is unknown until apply.
    pub deferred: bool,
    sources: Option<Rc<Sources>>,
    /// The root module's variables that it is made from or chosen by.
    variables: Option<Rc<BTreeSet<CompactString>>>,
}

/// A graph, so that joining two origins copies neither.
#[derive(Debug)]
enum Sources {
    One(Reference),
    Many(Vec<Rc<Sources>>),
}

impl Origin {
    pub fn of(reference: Reference) -> Self {
        Self {
            sources: Some(Rc::new(Sources::One(reference))),
            ..Self::default()
        }
    }

    pub fn secret(sensitive: bool) -> Self {
        Self {
            sensitive,
            ..Self::default()
        }
    }

    pub fn root_variable(name: &CompactString) -> Self {
        Self {
            variables: Some(Rc::new([name.clone()].into())),
            ..Self::default()
        }
    }

    pub fn variables(&self) -> impl Iterator<Item = &CompactString> {
        self.variables.iter().flat_map(|names| names.iter())
    }

    pub fn add_variables_of(&mut self, other: &Self) {
        match (&mut self.variables, &other.variables) {
            (own @ None, more) => own.clone_from(more),
            (Some(own), Some(more)) if !Rc::ptr_eq(own, more) && !more.is_subset(own) => {
                Rc::make_mut(own).extend(more.iter().cloned());
            }
            (Some(_), _) => {}
        }
    }

    pub fn has_references(&self) -> bool {
        self.sources.is_some()
    }

    /// Sorted, and each once.
    pub fn references(&self) -> Vec<Reference> {
        let (mut found, mut seen) = (BTreeSet::new(), HashSet::default());
        let mut pending: Vec<_> = self.sources.iter().collect();
        while let Some(sources) = pending.pop() {
            match &**sources {
                Sources::One(reference) => _ = found.insert(reference),
                Sources::Many(parts) if seen.insert(Rc::as_ptr(sources)) => pending.extend(parts),
                Sources::Many(_) => {}
            }
        }
        found.into_iter().cloned().collect()
    }
}

impl FromIterator<Origin> for Origin {
    fn from_iter<I: IntoIterator<Item = Origin>>(origins: I) -> Self {
        let (mut joined, mut parts) = (Self::default(), Vec::new());
        for origin in origins {
            joined.sensitive |= origin.sensitive;
            joined.deferred |= origin.deferred;
            joined.add_variables_of(&origin);
            parts.extend(origin.sources);
        }
        parts.dedup_by(|a, b| Rc::ptr_eq(a, b));
        joined.sources = if parts.len() > 1 {
            Some(Rc::new(Sources::Many(parts)))
        } else {
            parts.pop()
        };
        joined
    }
}
