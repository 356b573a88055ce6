//! Replacing a file atomically, durably and in order.
//!
//! Every save to one path writes the same hidden draft beside it, under a lock on that draft. So
//! saves take turns, and each takes its snapshot in its turn; and the draft of a process that was
//! killed is found unlocked, and removed, by the next.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::Snapshot;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

pub(crate) fn save<'a>(path: &Path, snapshot: impl FnOnce() -> Snapshot<'a>) -> io::Result<()> {
    let (target, old) = follow_links(path)?;
    let mut draft = Draft::create(&target, old.is_some())?;
    if let Some(old) = old {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, and only a member may choose its group.
            let file = draft.handle.as_file();
            let _ = fchown(file, Some(old.uid()), Some(old.gid()))
                .or_else(|_| fchown(file, None, Some(old.gid())));
        }
        draft.handle.as_file().set_permissions(old.permissions())?;
    }
    snapshot().write_to(draft.handle.as_file_mut())?;
    draft.handle.as_file().sync_all()?;
    fs::rename(&draft.path, &target)?;
    sync_folder_of(&target)
}

/// The path that is no link, and what is there now.
fn follow_links(path: &Path) -> io::Result<(PathBuf, Option<Metadata>)> {
    let mut path = path.to_owned();
    for _ in 0..=MAX_LINKS {
        match metadata_if_any(&path)? {
            Some(link) if link.is_symlink() => path.set_file_name(fs::read_link(&path)?),
            Some(other) if !other.is_file() => return Err(not_a_file(&path, &other)),
            old => return Ok((path, old)),
        }
    }
    Err(io::Error::new(
        ErrorKind::InvalidInput,
        format!("{path:?} leads through too many symbolic links"),
    ))
}

fn metadata_if_any(path: &Path) -> io::Result<Option<Metadata>> {
    unless_missing(fs::symlink_metadata(path))
}

fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

fn not_a_file(path: &Path, metadata: &Metadata) -> io::Error {
    let kind = if metadata.is_dir() {
        ErrorKind::IsADirectory
    } else {
        ErrorKind::InvalidInput
    };
    io::Error::new(
        kind,
        format!("{path:?} is not a regular file, so a save cannot replace it"),
    )
}

/// A locked file at a draft's path. Dropping it removes it, unless it has been renamed.
struct Draft {
    path: PathBuf,
    handle: Handle,
}

impl Draft {
    /// A new, empty draft. It waits for any other save to `target`.
    fn create(target: &Path, private: bool) -> io::Result<Self> {
        let name = target.file_name().ok_or_else(|| {
            io::Error::new(ErrorKind::InvalidInput, format!("{target:?} names no file"))
        })?;
        // Of one length, as the target's own name may be as long as a name can be.
        let path = target.with_file_name(format!(
            ".cuculus-{:08x}.draft",
            crc32fast::hash(name.as_encoded_bytes())
        ));
        let mut options = OpenOptions::new();
        options.write(true).create_new(true);
        // Until it has the old file's mode, nobody else may open it, and so read the seed later.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, if private { 0o600 } else { 0o666 });
        #[cfg(not(unix))]
        let _ = private;
        loop {
            match options.open(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    Self::wait_and_remove(&path)?
                }
                file => {
                    // On a file system without locks, no later save could remove it.
                    let draft =
                        Self::lock(&path, file?).inspect_err(|_| _ = fs::remove_file(&path))?;
                    // Another save may have locked it first, and taken it for a leftover.
                    if draft.is_in_place()? {
                        return Ok(draft);
                    }
                }
            }
        }
    }

    /// Waits until somebody else's draft is unlocked, and removes it if it is still there.
    fn wait_and_remove(path: &Path) -> io::Result<()> {
        if let Some(other) = metadata_if_any(path)?.filter(|found| !found.is_file()) {
            return Err(not_a_file(path, &other));
        }
        match unless_missing(File::open(path))? {
            Some(file) => Self::lock(path, file)?.remove(),
            None => Ok(()),
        }
    }

    fn lock(path: &Path, file: File) -> io::Result<Self> {
        while let Err(error) = file.lock() {
            if error.kind() != ErrorKind::Interrupted {
                return Err(error);
            }
        }
        Ok(Self {
            path: path.to_owned(),
            handle: Handle::from_file(file)?,
        })
    }

    /// Only the holder of a draft's lock moves it, so this stays true until it does.
    fn is_in_place(&self) -> io::Result<bool> {
        Ok(unless_missing(Handle::from_path(&self.path))?.as_ref() == Some(&self.handle))
    }

    fn remove(&self) -> io::Result<()> {
        if self.is_in_place()? {
            fs::remove_file(&self.path)
        } else {
            Ok(())
        }
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        // If this fails too, the next save removes it.
        let _ = self.remove();
    }
}

/// Makes a rename durable. Only Unix can sync a folder.
fn sync_folder_of(file: &Path) -> io::Result<()> {
    if cfg!(unix) {
        File::open(file.with_file_name("."))?.sync_all()?;
    }
    Ok(())
}
