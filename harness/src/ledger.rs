//! The checksums of the files written into a folder, which tell them from files that somebody has edited.

use crate::usage;
use crate::{Error, Progress, Result, input, output};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

pub(crate) const FILE: &str = ".checksums";
const FIRST_LINE: &str = "conclave checksums, format 1\n";
const MAX_BYTES: u64 = 1 << 20;

/// A file's name and its bytes.
pub(crate) type Named = (String, Vec<u8>);

pub(crate) struct Ledger {
    folder: PathBuf,
    /// Names and checksums. While a file is being replaced, it has two.
    entries: BTreeSet<(String, u32)>,
}

impl Ledger {
    /// The ledger of `folder`, which need not have one.
    pub(crate) fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let text = if path.exists() { input::read_text(&path, MAX_BYTES)? } else { FIRST_LINE.into() };
        let mut lines = text.lines();
        if lines.next() != FIRST_LINE.lines().next() {
            return Err(usage!("{} is not this command's own. Choose another --out.", path.display()));
        }
        let entry = |line: &str| {
            let (sum, name) = line.split_once(' ')?;
            Some((name.into(), u32::from_str_radix(sum, 16).ok()?))
        };
        Ok(Self { folder: folder.into(), entries: lines.filter_map(entry).collect() })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Takes a file with these bytes for one that was written here.
    pub(crate) fn trust(&mut self, name: &str, bytes: &[u8]) {
        self.entries.insert((name.into(), crc32fast::hash(bytes)));
    }

    /// Writes `files`, and removes those of the `obsolete` ones that were written here and are not among
    /// them. Whatever somebody has edited is first copied aside.
    pub(crate) fn write(
        &mut self,
        files: &[Named],
        obsolete: &[String],
        progress: &dyn Progress,
    ) -> Result<()> {
        let is_written = |name: &String| files.iter().any(|file| file.0 == *name);
        let is_listed = |name: &String| self.entries.iter().any(|entry| entry.0 == *name);
        let gone: Vec<&String> =
            obsolete.iter().filter(|name| is_listed(name) && !is_written(name)).collect();
        files.iter().for_each(|(name, bytes)| self.trust(name, bytes));
        for name in files.iter().map(|file| &file.0).chain(gone.iter().copied()) {
            self.keep_edits(name, progress)?;
        }
        self.save()?;
        for (name, bytes) in files {
            output::write(&self.folder.join(name), bytes)?;
        }
        // One that is already gone is as good as removed.
        gone.iter().for_each(|name| drop(fs::remove_file(self.folder.join(name))));
        self.entries.retain(|(name, _)| !is_written(name) && !gone.contains(&name));
        files.iter().for_each(|(name, bytes)| self.trust(name, bytes));
        self.save()
    }

    fn keep_edits(&self, name: &str, progress: &dyn Progress) -> Result<()> {
        let path = self.folder.join(name);
        if !path.is_file() {
            return Ok(());
        }
        let bytes = fs::read(&path).map_err(|cause| Error::file("read", &path, cause))?;
        if self.entries.contains(&(name.into(), crc32fast::hash(&bytes))) {
            return Ok(());
        }
        let (stem, ending) = name.rsplit_once('.').unwrap_or((name, ""));
        let copy = unused(|copy| self.folder.join(format!("{stem}.edited-{copy}.{ending}")));
        fs::copy(&path, &copy).map_err(|cause| Error::file("write", &copy, cause))?;
        progress.note(&format!("{name} had been edited, and is kept as {}.", copy.display()));
        Ok(())
    }

    fn save(&self) -> Result<()> {
        let mut text = String::from(FIRST_LINE);
        text.extend(self.entries.iter().map(|(name, sum)| format!("{sum:08x} {name}\n")));
        output::write(&self.folder.join(FILE), text.as_bytes())
    }
}

/// The first of the paths numbered 1, 2, 3, … that is free.
pub(crate) fn unused(numbered: impl Fn(u64) -> PathBuf) -> PathBuf {
    (1..).map(numbered).find(|path| path.symlink_metadata().is_err()).expect("the names are endless")
}
