//! A unified diff that shows no secret.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use similar::{Algorithm, ChangeTag};

use super::Rewrite;
use crate::files;
use crate::secrets::SecretLines;

const CONTEXT: usize = 3;

#[derive(Default)]
pub struct Patch {
    pub text: String,
    /// What a reader must know to apply it.
    pub notes: Vec<String>,
}

/// A line of the diff, with its position in the old text and the new.
#[derive(Clone, Copy)]
struct Line<'t> {
    tag: ChangeTag,
    at: [usize; 2],
    text: &'t str,
}

impl Patch {
    pub fn of(rewrites: &[Rewrite<'_>], secret_lines: &SecretLines<'_, '_>) -> Self {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
        let (here, paths) = (
            real(Path::new(".")),
            Vec::from_iter(rewrites.iter().map(|it| real(it.file))),
        );
        // git takes no path that leads upward.
        let levels = here
            .ancestors()
            .position(|folder| paths.iter().all(|path| path.starts_with(folder)))
            .unwrap_or(0);
        let base = here.ancestors().nth(levels).unwrap_or(&here);
        let (mut patch, mut lacks_context) = (Self::default(), false);
        for (rewrite, path) in rewrites.iter().zip(&paths) {
            let secret = [rewrite.old, rewrite.new].map(|text| secret_lines.of(rewrite.file, text));
            let texts = [rewrite.old, rewrite.new].map(|text| [rewrite.mark, text].concat());
            let Some(stretches) = stretches(&texts, &secret) else {
                let name = files::display(rewrite.file);
                patch.notes.push(format!(
                    "{name} is left out, since lines that change may hold a secret; use --write"
                ));
                continue;
            };
            let name = path
                .strip_prefix(base)
                .unwrap_or(path)
                .to_string_lossy()
                .replace(std::path::MAIN_SEPARATOR, "/");
            _ = write!(
                patch.text,
                "--- {}\n+++ {}\n",
                quoted(&format!("a/{name}")),
                quoted(&format!("b/{name}"))
            );
            for (position, stretch) in stretches.iter().enumerate() {
                hunks(stretch)
                    .into_iter()
                    .for_each(|hunk| print(hunk, &mut patch.text));
                // git takes a hunk with no context after it for the end of the file.
                lacks_context |=
                    position + 1 < stretches.len() && stretch.last().is_some_and(Line::is_changed);
            }
        }
        let place = (levels > 0)
            .then(|| format!(" -C {}", PathBuf::from_iter(vec![".."; levels]).display()));
        match (place.unwrap_or_default(), lacks_context) {
            (place, true) => patch.notes.push(format!(
                "the line after an edit may hold a secret and is not shown, so apply the patch with `git{place} apply --unidiff-zero`"
            )),
            (place, false) if levels > 0 => {
                patch.notes.push(format!("the patch reaches outside this folder, so pipe it to `git{place} apply`"));
            }
            _ => {}
        }
        patch
    }
}

impl Line<'_> {
    fn is_changed(&self) -> bool {
        self.tag != ChangeTag::Equal
    }
}

/// The diff of each stretch between secret lines. `None` where the secret lines are not the same on both sides.
fn stretches<'t>(texts: &'t [String; 2], secret: &[Vec<bool>; 2]) -> Option<Vec<Vec<Line<'t>>>> {
    let lines = texts
        .each_ref()
        .map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let ends = [0, 1].map(|side| {
        Vec::from_iter((0..=lines[side].len()).filter(|at| secret[side].get(*at) != Some(&false)))
    });
    let [old_secrets, new_secrets] =
        [0, 1].map(|side| Vec::from_iter(ends[side].iter().map(|at| lines[side].get(*at))));
    (old_secrets == new_secrets).then_some(())?;
    let mut at = [0, 0];
    let diff = |(old_end, new_end): (&usize, &usize)| {
        let (old, new) = (&lines[0][at[0]..*old_end], &lines[1][at[1]..*new_end]);
        let mut stretch = Vec::new();
        for operation in similar::capture_diff_slices(Algorithm::Myers, old, new) {
            for change in operation.iter_changes(old, new) {
                stretch.push(Line {
                    tag: change.tag(),
                    at,
                    text: change.value(),
                });
                at[0] += usize::from(change.tag() != ChangeTag::Insert);
                at[1] += usize::from(change.tag() != ChangeTag::Delete);
            }
        }
        at = [old_end + 1, new_end + 1];
        stretch
    };
    Some(ends[0].iter().zip(&ends[1]).map(diff).collect())
}

fn hunks<'s, 't>(stretch: &'s [Line<'t>]) -> Vec<&'s [Line<'t>]> {
    let changed: Vec<_> = (0..stretch.len())
        .filter(|at| stretch[*at].is_changed())
        .collect();
    let hunk = |near: &[usize]| {
        &stretch
            [near[0].saturating_sub(CONTEXT)..stretch.len().min(near[near.len() - 1] + 1 + CONTEXT)]
    };
    changed
        .chunk_by(|a, b| b - a <= 2 * CONTEXT + 1)
        .map(hunk)
        .collect()
}

fn print(hunk: &[Line<'_>], patch: &mut String) {
    let [old, new] = [(0, ChangeTag::Insert), (1, ChangeTag::Delete)].map(|(side, absent)| {
        let length = hunk.iter().filter(|line| line.tag != absent).count();
        format!("{},{length}", hunk[0].at[side] + usize::from(length > 0))
    });
    _ = writeln!(patch, "@@ -{old} +{new} @@");
    for Line { tag, text, .. } in hunk {
        _ = write!(
            patch,
            "{tag}{text}{}",
            if text.ends_with('\n') {
                ""
            } else {
                "\n\\ No newline at end of file\n"
            }
        );
    }
}

/// A path as git reads it.
fn quoted(path: &str) -> String {
    if !path.contains(|next: char| next.is_control() || "\"\\".contains(next)) {
        return if path.contains(' ') {
            format!("{path}\t")
        } else {
            path.into()
        };
    }
    let escape = |byte: u8| match byte {
        b' '..=b'~' if !b"\"\\".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", path.bytes().map(escape).collect::<String>())
}
