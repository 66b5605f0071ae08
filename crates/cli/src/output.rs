//! Writes a command's files: never over one that it read, and whole or not at all.

use std::{
    fmt::Display,
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::{self, Path, PathBuf},
};

use same_file::Handle;
use tempfile::NamedTempFile;

use crate::Failure;

/// Checks a command's outputs before its long work, against its inputs and each other.
pub struct Outputs {
    inputs: Vec<PathBuf>,
    reads_standard_input: bool,
    /// Each output so far: its real path, and its name as given.
    claimed: Vec<(PathBuf, PathBuf)>,
}

/// A place that may be written to.
pub struct Output {
    name: PathBuf,
    target: Target,
}

enum Target {
    /// An ordinary file, by its real path, so that a symbolic link to it stays a link.
    File(PathBuf),
    /// A device or pipe, such as `/dev/null`, which a rename would destroy.
    Device,
    /// A file that the shell has opened for standard output or error. Replacing it would lose what
    /// is printed there.
    Stream(Box<dyn Write>),
}

impl Outputs {
    /// For a command that has read these files.
    pub fn sparing<'a>(inputs: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let inputs = inputs.into_iter().cloned().collect();
        Self { inputs, reads_standard_input: false, claimed: Vec::new() }
    }

    /// Also spares the file that standard input comes from.
    pub fn and_standard_input(self) -> Self {
        Self { reads_standard_input: true, ..self }
    }

    /// Fails if this is an input or an earlier output, under any name, or cannot be written.
    pub fn claim(&mut self, name: &Path) -> Result<Output, Failure> {
        let target = self.target(name).map_err(|cause| unwritable(name, cause))?;
        Ok(Output { name: name.to_owned(), target })
    }

    /// [`Self::claim`], for a flag that may be left out.
    pub fn claim_if_named(&mut self, name: &Option<PathBuf>) -> Result<Option<Output>, Failure> {
        name.as_deref().map(|name| self.claim(name)).transpose()
    }

    fn target(&mut self, name: &Path) -> Result<Target, Failure> {
        // `Path::file_name` takes `a/` and `a/.` for `a`.
        let ends_as_folder = matches!(
            name.to_string_lossy().rsplit(path::is_separator).next(),
            Some("" | "." | "..")
        );
        let exists = match fs::metadata(name) {
            found if ends_as_folder || found.as_ref().is_ok_and(|it| it.is_dir()) => {
                return Err("it is a folder; name a file".into());
            }
            Ok(found) if !found.is_file() => return Ok(Target::Device),
            Ok(_) => true,
            Err(error) if error.kind() == ErrorKind::NotFound => false,
            Err(error) => return Err(error.into()),
        };
        let file = ordinary_file(name);
        let is_it = |other: Option<Handle>| file.is_some() && file == other;
        if let Some(input) = self.inputs.iter().find(|input| is_it(ordinary_file(input))) {
            return Err(clash(format!("the input {}", input.display())));
        }
        if self.reads_standard_input && is_it(Handle::stdin().ok()) {
            return Err(clash("standard input"));
        }
        if is_it(Handle::stdout().ok()) {
            return Ok(Target::Stream(Box::new(io::stdout())));
        }
        if is_it(Handle::stderr().ok()) {
            return Ok(Target::Stream(Box::new(io::stderr())));
        }
        let real = real_path(name)?;
        let mut claimed = self.claimed.iter();
        if let Some((_, other)) = claimed.find(|(it, _)| *it == real || is_it(ordinary_file(it))) {
            return Err(clash(format!("the output {}", other.display())));
        }
        if exists {
            // A rename would replace even a read-only file.
            File::options().write(true).open(&real)?;
        }
        // This one is only a trial. Kept through the long work, Ctrl+C would leave it behind.
        temporary_beside(&real)?;
        self.claimed.push((real.clone(), name.to_owned()));
        Ok(Target::File(real))
    }
}

impl Output {
    /// Writes it. If that fails, a file that was there stays as it was.
    pub fn write(self, content: impl AsRef<[u8]>) -> Result<(), Failure> {
        let content = content.as_ref();
        let written = match self.target {
            Target::File(path) => replace(&path, content),
            Target::Device => fs::write(&self.name, content),
            Target::Stream(mut stream) => stream.write_all(content).and_then(|()| stream.flush()),
        };
        written.map_err(|cause| unwritable(&self.name, cause))
    }
}

/// Standard output. A closed pipe, as with `| head`, ends a command, unless it `has_file_to_write`.
pub fn stdout(has_file_to_write: bool) -> impl Write {
    Stdout { has_file_to_write }
}

struct Stdout {
    has_file_to_write: bool,
}

impl Stdout {
    fn unless_unread<T>(&self, result: io::Result<T>, done: T) -> io::Result<T> {
        match result {
            Err(it) if self.has_file_to_write && it.kind() == ErrorKind::BrokenPipe => Ok(done),
            other => other,
        }
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.unless_unread(io::stdout().write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.unless_unread(io::stdout().flush(), ())
    }
}

fn unwritable(name: &Path, cause: impl Display) -> Failure {
    format!("{}: cannot be written: {cause}", name.display()).into()
}

fn clash(other: impl Display) -> Failure {
    format!("it is the same file as {other}; choose another name").into()
}

/// Only an ordinary file is opened, since opening a pipe can wait for ever.
fn ordinary_file(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}

/// Like `canonicalize`, but the file, or the target of a link to it, need not exist yet.
fn real_path(name: &Path) -> io::Result<PathBuf> {
    let mut path = path::absolute(name)?;
    // `Outputs::target` has already refused a circle of links.
    while let Ok(target) = path.read_link() {
        path = path.with_file_name("").join(target);
    }
    let (folder, file) = path.parent().zip(path.file_name()).ok_or(ErrorKind::NotFound)?;
    Ok(folder.canonicalize()?.join(file))
}

/// It gets the permissions of any new file, where `tempfile`'s own are for the owner alone.
fn temporary_beside(path: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().make_in(path.with_file_name(""), |path| File::create_new(path))
}

fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut file = temporary_beside(path)?;
    if let Ok(old) = fs::metadata(path) {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file_mut().write_all(content)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
