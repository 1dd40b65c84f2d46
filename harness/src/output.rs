//! Writing files without ever leaving half of one.

use crate::{Error, Result};
use std::io::{BufWriter, Write};
use std::path::Path;
use tempfile::NamedTempFile;

/// Replaces the file at `path` with `bytes`, whole or not at all.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    stream(path, |out| out.write_all(bytes).map_err(|cause| Error::file("write", path, cause)))
}

/// Like [`write()`], for what `fill` writes bit by bit.
pub(crate) fn stream<T>(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<NamedTempFile>) -> Result<T>,
) -> Result<T> {
    let mut out = BufWriter::new(draft(path)?);
    let filled = fill(&mut out)?;
    let draft = out.into_inner().map_err(|cause| Error::file("write", path, cause.error()))?;
    // Otherwise a power cut could leave the new name on an empty file.
    draft.as_file().sync_data().map_err(|cause| Error::file("write", path, cause))?;
    draft.persist(path).map(|_| filled).map_err(|cause| Error::file("write", path, cause.error))
}

/// Refuses, before any work is done, a `path` that [`write()`] could not write.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    draft(path).map(drop)
}

fn draft(path: &Path) -> Result<NamedTempFile> {
    // Renaming over a device or a pipe would replace it.
    if path.file_name().is_none() || path.metadata().is_ok_and(|found| !found.is_file()) {
        return Err(Error::file("write", path, "it is not the name of an ordinary file"));
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // `File::create_new` gives the user's usual permissions, which temporary files lack.
    tempfile::Builder::new()
        .prefix(".conclave-")
        .make_in(folder, |draft| std::fs::File::create_new(draft))
        .map_err(|cause| Error::file("write", path, cause))
}
