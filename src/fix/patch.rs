//! A unified diff that shows no secret.

use std::fmt::Write;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use similar::{Algorithm, ChangeTag};

use super::files::Rewrite;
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
        let here = real(Path::new("."));
        let paths = Vec::from_iter(rewrites.iter().map(|rewrite| real(rewrite.file)));
        // git takes no path that leads upward.
        let holds_all = |folder: &Path| paths.iter().all(|path| path.starts_with(folder));
        let levels_up = here.ancestors().position(holds_all).unwrap_or(0);
        let base = here.ancestors().nth(levels_up).unwrap_or(&here);

        let mut patch = Self::default();
        let mut lacks_context = false;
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
            patch.add_file(path.strip_prefix(base).unwrap_or(path), &stretches);
            // git takes a hunk with no context after it for the end of the file.
            let mut before_secrets = stretches.iter().rev().skip(1);
            lacks_context |= before_secrets.any(|lines| lines.last().is_some_and(Line::is_changed));
        }
        patch.notes.extend(how_to_apply(levels_up, lacks_context));
        patch
    }

    fn add_file(&mut self, path: &Path, stretches: &[Vec<Line<'_>>]) {
        let name = path.to_string_lossy().replace(MAIN_SEPARATOR, "/");
        let [old, new] = ["a", "b"].map(|side| quoted(&format!("{side}/{name}")));
        _ = write!(self.text, "--- {old}\n+++ {new}\n");
        for hunk in stretches.iter().flat_map(|stretch| hunks(stretch)) {
            print(hunk, &mut self.text);
        }
    }
}

/// `None` where a plain `git apply` in the current folder will do.
fn how_to_apply(levels_up: usize, lacks_context: bool) -> Option<String> {
    let mut git = String::from("git");
    if levels_up > 0 {
        _ = write!(
            git,
            " -C {}",
            PathBuf::from_iter(vec![".."; levels_up]).display()
        );
    }
    if lacks_context {
        let cause = "the line after an edit may hold a secret and is not shown";
        Some(format!(
            "{cause}, so apply the patch with `{git} apply --unidiff-zero`"
        ))
    } else if levels_up > 0 {
        Some(format!(
            "the patch reaches outside this folder, so pipe it to `{git} apply`"
        ))
    } else {
        None
    }
}

impl Line<'_> {
    fn is_changed(&self) -> bool {
        self.tag != ChangeTag::Equal
    }
}

/// The diff of each stretch between secret lines. `None` where the secret lines are not the same on both sides.
fn stretches<'t>(texts: &'t [String; 2], secret: &[Vec<bool>; 2]) -> Option<Vec<Vec<Line<'t>>>> {
    let [old, new] = texts
        .each_ref()
        .map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let old_ends = stretch_ends(old.len(), &secret[0]);
    let new_ends = stretch_ends(new.len(), &secret[1]);
    let old_secrets = old_ends.iter().map(|&end| old.get(end));
    if !old_secrets.eq(new_ends.iter().map(|&end| new.get(end))) {
        return None;
    }
    let mut stretches = Vec::new();
    let mut start = [0, 0];
    for (old_end, new_end) in old_ends.into_iter().zip(new_ends) {
        stretches.push(diff(
            &old[start[0]..old_end],
            &new[start[1]..new_end],
            start,
        ));
        start = [old_end + 1, new_end + 1];
    }
    Some(stretches)
}

/// The position of each secret line, and the end of the file.
fn stretch_ends(lines: usize, secret: &[bool]) -> Vec<usize> {
    let is_end = |at: &usize| secret.get(*at) != Some(&false);
    (0..=lines).filter(is_end).collect()
}

/// `at` is where the lines start in the old text and the new.
fn diff<'t>(old: &[&'t str], new: &[&'t str], mut at: [usize; 2]) -> Vec<Line<'t>> {
    let mut lines = Vec::new();
    for operation in similar::capture_diff_slices(Algorithm::Myers, old, new) {
        for change in operation.iter_changes(old, new) {
            let (tag, text) = (change.tag(), change.value());
            lines.push(Line { tag, at, text });
            at[0] += usize::from(tag != ChangeTag::Insert);
            at[1] += usize::from(tag != ChangeTag::Delete);
        }
    }
    lines
}

fn hunks<'s, 't>(stretch: &'s [Line<'t>]) -> Vec<&'s [Line<'t>]> {
    let changed: Vec<_> = (0..stretch.len())
        .filter(|at| stretch[*at].is_changed())
        .collect();
    let with_context = |near: &[usize]| {
        let start = near[0].saturating_sub(CONTEXT);
        let end = stretch.len().min(near[near.len() - 1] + 1 + CONTEXT);
        &stretch[start..end]
    };
    changed
        .chunk_by(|a, b| b - a <= 2 * CONTEXT + 1)
        .map(with_context)
        .collect()
}

fn print(hunk: &[Line<'_>], patch: &mut String) {
    let [old, new] = [(0, ChangeTag::Insert), (1, ChangeTag::Delete)].map(|(side, absent)| {
        let length = hunk.iter().filter(|line| line.tag != absent).count();
        format!("{},{length}", hunk[0].at[side] + usize::from(length > 0))
    });
    _ = writeln!(patch, "@@ -{old} +{new} @@");
    for Line { tag, text, .. } in hunk {
        _ = write!(patch, "{tag}{text}");
        if !text.ends_with('\n') {
            patch.push_str("\n\\ No newline at end of file\n");
        }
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
