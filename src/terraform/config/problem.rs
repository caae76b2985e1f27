//! A flaw in the configuration that does not stop the audit.

use std::path::Path;
use std::sync::Arc;

use crate::model::Span;

/// Something that the audit had to go on without. The message never quotes a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub span: Span,
    pub message: String,
}

impl Problem {
    pub(super) fn at(file: &Arc<Path>, offset: usize, message: impl Into<String>) -> Self {
        Self {
            span: Span {
                file: file.clone(),
                range: offset..offset,
            },
            message: message.into(),
        }
    }
}
