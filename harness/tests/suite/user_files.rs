//! Files that are the user's stay the user's.

use crate::common::{conclave, fails};
use std::fs;
use tempfile::TempDir;

#[test]
fn a_file_of_another_kind_is_kept_unless_forced() {
    for (line, name) in [
        ("worst fast -n 2 -b 2 --witness", "thesis.tex"),
        ("sample fast -n 2 --witness", "thesis.tex"),
        ("sample fast -n 2 --raw", "points.log"),
        ("sample fast -n 2 --histogram", "notes.svg"),
        ("elect -n 3 --diagram", "notes.png"),
        ("elect -n 3 --diagram", "paper.pdf"),
    ] {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join(name);
        fs::write(&path, "%PDF-1.5").unwrap();
        fails(conclave(line).arg(&path), 2, "--force");
        assert_eq!(fs::read(&path).unwrap(), b"%PDF-1.5");
        conclave(line).arg(&path).arg("--force").assert().success();
        assert_ne!(fs::read(&path).unwrap(), b"%PDF-1.5");
        conclave(line).arg(&path).assert().success();
    }
}

#[cfg(unix)]
#[test]
fn a_file_keeps_its_mode() {
    use std::os::unix::fs::PermissionsExt;
    let file = tempfile::NamedTempFile::new().unwrap();
    conclave("worst fast -n 2 -b 2 --witness").arg(file.path()).assert().success();
    let written = file.path().metadata().unwrap();
    assert!(written.len() > 0 && written.permissions().mode() & 0o777 == 0o600);
}

#[cfg(unix)]
#[test]
fn termination_leaves_no_temporary_file() {
    use std::process::{Command, Stdio};
    let folder = TempDir::new().unwrap();
    let mut sample = Command::new(env!("CARGO_BIN_EXE_conclave"));
    sample.args("sample fast -n 2 --runs 10000000000 --threads 1 --raw runs.csv".split(' '));
    let mut child = sample.current_dir(&folder).stderr(Stdio::null()).spawn().unwrap();
    let files = || fs::read_dir(&folder).unwrap().flatten();
    while !files().any(|file| file.metadata().is_ok_and(|draft| draft.len() > 0)) {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).status().unwrap();
    assert_eq!((child.wait().unwrap().code(), files().count()), (Some(130), 0));
}
