//! A project's files as they were at a Git revision. Nothing is checked out.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, anyhow, bail};
use cyclescope_assembler::Loader;

use crate::files::{Disk, MAX_FILE_BYTES};
use crate::terminal;

#[derive(Clone)]
pub(crate) struct Revision {
    /// As the user wrote it.
    name: String,
    /// The top of the work tree.
    root: PathBuf,
    /// The hash of its tree.
    tree: String,
}

impl Revision {
    /// The revision of the repository that holds a file, which must have been in it then.
    pub(crate) fn find(name: &str, file: &Path) -> Result<Self> {
        let (shown, path) = (file.display(), resolved(file));
        if !file.is_file() {
            bail!("--against {name}: {shown} is not a file; name a source in a Git work tree");
        }
        let directory = path.parent().unwrap_or(&path);
        let answer = |words: &[&str]| {
            let output = git(directory).arg("rev-parse").args(words).stdin(Stdio::null()).output();
            let output = output.map_err(|error| {
                anyhow!(
                    "--against {name}: cannot run git: {error}; install Git, or name both builds"
                )
            })?;
            let text =
                |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end_matches('\n').to_owned();
            anyhow::Ok(
                output
                    .status
                    .success()
                    .then(|| text(&output.stdout))
                    .ok_or_else(|| text(&output.stderr)),
            )
        };
        let root = answer(&["--show-cdup"])?.map_err(|cause| {
            let cause = cause.lines().next().unwrap_or_default().trim_start_matches("fatal: ");
            anyhow!("--against {name}: {shown} is in no Git work tree ({cause}); commit it, or name both builds")
        })?;
        let verified =
            |text: &str| answer(&["--verify", "--quiet", "--end-of-options", text]).map(Result::ok);
        // A suffix would become a part of a search such as `:/fix`.
        let object = if name.starts_with(['-', '^']) { None } else { verified(name)? };
        let Some(tree) =
            object.map(|hash| verified(&format!("{hash}^{{tree}}"))).transpose()?.flatten()
        else {
            bail!(
                "--against {name}: the repository of {shown} has no such revision; name a commit, a branch or a tag, such as HEAD"
            );
        };
        let revision = Self { name: name.into(), root: resolved(&directory.join(root)), tree };
        match revision.read(file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                bail!(
                    "--against {name}: {shown} was not in that revision; name a later one, or both builds"
                )
            }
            _ => Ok(revision),
        }
    }

    /// What reports call a file of a revision.
    pub(crate) fn label(name: &str, file: &Path) -> PathBuf {
        format!("{name}:{}", file.display()).into()
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Git's name for a path, unless that lies outside the work tree.
    fn object(&self, path: &Path) -> Option<String> {
        let path = resolved(path);
        let parts = path.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_string_lossy());
        Some(format!("{}:{}", self.tree, Vec::from_iter(parts).join("/")))
    }
}

impl Loader for Revision {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let Some(object) = self.object(path) else {
            let bytes = Disk.read(path)?;
            let (path, name) = (path.display(), &self.name);
            terminal::notice(&format!(
                "{path} is outside the repository, so it is taken to be as it was at {name}"
            ));
            return Ok(bytes);
        };
        // Git reads one name from each line.
        if object.contains(['\n', '\r']) {
            return Err(io::Error::other("its name has a line break"));
        }
        let mut command = git(&self.root);
        command.args(["cat-file", "--batch=%(objecttype)", "--follow-symlinks"]);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        child.stdin.take().map_or(Ok(()), |mut input| writeln!(input, "{object}"))?;
        let (mut answer, limit) = (Vec::new(), MAX_FILE_BYTES + 0x100);
        child.stdout.take().map_or(Ok(0), |output| output.take(limit).read_to_end(&mut answer))?;
        let has_ended_well = child.wait()?.success();
        match answer.strip_prefix(b"blob\n").and_then(|rest| rest.strip_suffix(b"\n")) {
            _ if answer.len() as u64 == limit => Err(io::ErrorKind::FileTooLarge.into()),
            _ if !has_ended_well => Err(io::Error::other("git could not read it")),
            Some(bytes) => Ok(bytes.into()),
            None => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn list(&self, directory: &Path) -> Vec<OsString> {
        let Some(object) = self.object(&directory.join(".")) else { return Disk.list(directory) };
        let output = git(&self.root).args(["ls-tree", "-z", "--name-only", &object]).output();
        let names = output.map(|own| own.stdout).unwrap_or_default();
        String::from_utf8_lossy(&names).split_terminator('\0').map(OsString::from).collect()
    }
}

fn git(directory: &Path) -> Command {
    let mut command = Command::new("git");
    // A hook's environment would make any directory the top of the work tree.
    command.arg("-C").arg(directory).env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
    command
}

/// An absolute path, with the links among its folders followed as far as those exist today.
fn resolved(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    let absolute = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.into());
    for component in absolute.components() {
        match component {
            Component::ParentDir => _ = resolved.pop(),
            _ => resolved.push(component),
        }
        if resolved.is_dir() {
            resolved = resolved.canonicalize().unwrap_or(resolved);
        }
    }
    resolved
}
