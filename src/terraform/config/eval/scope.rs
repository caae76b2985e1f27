//! The names that an expression can see.

use std::cell::Cell;
use std::iter;
use std::rc::Rc;

use super::module_instance::ModuleInstance;
use super::term::Term;

#[derive(Clone, Copy)]
pub struct Scope<'s, 'a> {
    pub module: &'s Rc<ModuleInstance<'a>>,
    innermost: Option<&'s Binding<'s>>,
    is_lasting: bool,
}

/// `count`, `each`, or the variable of a `for` or a dynamic block.
pub struct Binding<'s> {
    name: &'s str,
    value: Term,
    reads: Cell<usize>,
    outer: Option<&'s Binding<'s>>,
}

impl<'s, 'a> Scope<'s, 'a> {
    pub fn of(module: &'s Rc<ModuleInstance<'a>>) -> Self {
        Self {
            module,
            innermost: None,
            is_lasting: true,
        }
    }

    /// For an expression that was parsed just now, whose address in memory may soon be another's.
    pub fn passing(self) -> Self {
        Self {
            is_lasting: false,
            ..self
        }
    }

    pub fn is_lasting(self) -> bool {
        self.is_lasting
    }

    /// Runs `inside` with one more name, if there is one.
    pub fn with<T>(
        self,
        binding: Option<(&str, Term)>,
        inside: impl FnOnce(Scope<'_, 'a>) -> T,
    ) -> T {
        let binding = binding.map(|(name, value)| Binding {
            name,
            value,
            reads: Cell::new(0),
            outer: self.innermost,
        });
        inside(Scope {
            module: self.module,
            innermost: binding.as_ref().or(self.innermost),
            is_lasting: self.is_lasting,
        })
    }

    pub fn read(self, name: &str) -> Option<Term> {
        let binding = self.bindings().find(|binding| binding.name == name)?;
        binding.reads.update(|reads| reads + 1);
        Some(binding.value.clone())
    }

    /// How often a bound name has been read; `None` where there is none, and so no repetition.
    pub fn reads(self) -> Option<usize> {
        self.innermost
            .map(|_| self.bindings().map(|binding| binding.reads.get()).sum())
    }

    fn bindings(self) -> impl Iterator<Item = &'s Binding<'s>> {
        iter::successors(self.innermost, |binding| binding.outer)
    }
}
