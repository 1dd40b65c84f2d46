//! Writing files without ever leaving half of one, or replacing one of another kind.

use crate::{Error, Result};
use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use tempfile::NamedTempFile;

/// The temporary files being written, for [`abandon_drafts`].
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Whether `--force` was given.
static FORCE: AtomicBool = AtomicBool::new(false);
/// A file's kind shows within this many bytes.
const HEAD: u64 = 1 << 22;

/// What a file that the user names is to hold. It may replace only an empty file or one of its own kind.
#[derive(Clone, Copy)]
pub(crate) struct Kind {
    /// Completes "it is not …".
    pub(crate) name: &'static str,
    /// Whether a file that begins with this text is of the kind.
    pub(crate) begins: fn(&str) -> bool,
}

pub(crate) const WITNESS: Kind = Kind {
    name: "a witness",
    begins: |head| {
        let names = || head.lines().filter_map(|line| Some(line.split_once([':', '='])?.0.trim()));
        let has = |field: &str| names().any(|name| name.eq_ignore_ascii_case(field));
        head.starts_with("# A Conclave witness")
            || (has("version") && has("protocol") && has("n") && (has("schedule") || has("packed")))
    },
};

pub(crate) const PICTURE: Kind = Kind {
    name: "a picture",
    begins: |head| {
        let is_svg = head.starts_with("<svg") || (head.starts_with("<?xml") && head.contains("<svg"));
        // A PDF may well be a paper, which may even include one of these pictures.
        let is_pdf =
            head.starts_with("%PDF") && head.contains("/Producer (svg2pdf)") && !head.contains("PTEX.");
        is_svg || is_pdf || head.starts_with("\u{fffd}PNG")
    },
};

pub(crate) const RUNS: Kind = Kind { name: "a list of runs", begins: |head| head.starts_with("run,length,") };

/// For what may have been typed, and so is never replaced.
pub(crate) const NEW: Kind = Kind { name: "empty", begins: |_| false };

/// Lets every file be replaced from now on, or not.
pub(crate) fn set_force(force: bool) {
    FORCE.store(force, Relaxed);
}

/// Refuses, before any work is done, a `path` that cannot be written or that holds something else.
/// Every file that the user names passes through here.
pub(crate) fn guard(path: &Path, kind: Kind) -> Result<()> {
    check_writable(path)?;
    if FORCE.load(Relaxed) || !path.exists() {
        return Ok(());
    }
    let refuse =
        |why: String| Error::file("replace", path, format!("{why}. Use another name, or add --force."));
    let mut head = Vec::new();
    File::open(path)
        .and_then(|file| file.take(HEAD).read_to_end(&mut head))
        .map_err(|cause| refuse(cause.to_string()))?;
    if head.is_empty() || (kind.begins)(&String::from_utf8_lossy(&head)) {
        return Ok(());
    }
    Err(refuse(format!("it exists, and is not {}", kind.name)))
}

/// Replaces the file at `path` with `bytes`, whole or not at all.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    stream(path, |out| out.write_all(bytes).map_err(|cause| Error::file("write", path, cause)))
}

/// Like [`write()`], for what `fill` writes bit by bit.
pub(crate) fn stream<T>(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<NamedTempFile>) -> Result<T>,
) -> Result<T> {
    let mut listed = drafts();
    let (draft, target) = draft(path)?;
    let name = draft.path().to_owned();
    listed.push(name.clone());
    drop(listed);
    let finish = |mut out: BufWriter<NamedTempFile>| {
        let filled = fill(&mut out)?;
        let draft = out.into_inner().map_err(|cause| Error::file("write", path, cause.error()))?;
        // Otherwise a power cut could leave the new name on an empty file.
        draft.as_file().sync_data().map_err(|cause| Error::file("write", path, cause))?;
        draft.persist(target).map(|_| filled).map_err(|cause| Error::file("write", path, cause.error))
    };
    let result = finish(BufWriter::new(draft));
    drafts().retain(|other| *other != name);
    result
}

/// Refuses, before any work is done, a `path` that [`write()`] could not write.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    let _listed = drafts();
    draft(path).map(drop)
}

/// Removes the files that are half written, and ends the process before another is begun.
pub(crate) fn abandon_drafts(status: i32) -> ! {
    let listed = drafts();
    listed.iter().for_each(|draft| drop(std::fs::remove_file(draft)));
    std::process::exit(status)
}

fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A temporary file, and the name that it is to take: `path`, or what that links to.
fn draft(path: &Path) -> Result<(NamedTempFile, PathBuf)> {
    // Renaming over a device, a pipe or a link would replace it.
    if path.file_name().is_none() || path.metadata().is_ok_and(|found| !found.is_file()) {
        return Err(Error::file("write", path, "it is not the name of an ordinary file"));
    }
    let target = match path.is_symlink() {
        true => {
            path.canonicalize().map_err(|_| Error::file("write", path, "it is a link that leads nowhere"))?
        }
        false => path.to_owned(),
    };
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // `File::create_new` gives the user's usual permissions, which temporary files lack.
    let draft = tempfile::Builder::new()
        .prefix(".conclave-")
        .make_in(folder, |draft| File::create_new(draft))
        .map_err(|cause| Error::file("write", path, cause))?;
    if let Ok(old) = target.metadata() {
        // Some file systems have no permissions to keep.
        let _ = draft.as_file().set_permissions(old.permissions());
    }
    Ok((draft, target))
}
