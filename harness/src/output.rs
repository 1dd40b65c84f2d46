//! Writing files without ever leaving half of one.

use crate::{Error, Result};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use tempfile::NamedTempFile;

/// The temporary files being written, for [`abandon_drafts`].
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Replaces the file at `path` with `bytes`, whole or not at all.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    stream(path, |out| out.write_all(bytes).map_err(|cause| Error::file("write", path, cause)))
}

/// Like [`write()`], for what `fill` writes bit by bit.
pub(crate) fn stream<T>(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<NamedTempFile>) -> Result<T>,
) -> Result<T> {
    let (draft, target) = draft(path)?;
    let name = draft.path().to_owned();
    drafts().push(name.clone());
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
    draft(path).map(drop)
}

/// Removes the files that are half written, when the process is about to end abruptly.
pub(crate) fn abandon_drafts() {
    drafts().iter().for_each(|draft| drop(std::fs::remove_file(draft)));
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
        .make_in(folder, |draft| std::fs::File::create_new(draft));
    Ok((draft.map_err(|cause| Error::file("write", path, cause))?, target))
}
