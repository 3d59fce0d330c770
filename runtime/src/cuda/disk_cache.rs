//! Compiled kernels on disk. The cache only ever saves time, so no failure here is an error.
//!
//! An entry holds a checksum, the whole key and the image, so neither damage nor a clash of file names can give a wrong
//! kernel. An entry is written to a draft and then renamed, so other processes see all of it or nothing.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hasher};
use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

/// Only files whose names end in this suffix are ever deleted, since the folder may hold other things.
const SUFFIX: &str = ".warpsmith";

pub(super) struct DiskCache {
    folder: PathBuf,
    capacity: u64,
}

impl DiskCache {
    pub fn new(folder: PathBuf, capacity: u64) -> Self {
        Self { folder, capacity }
    }

    pub fn get(&self, key: &str) -> Option<Vec<u8>> {
        let path = self.path(key);
        let entry = fs::read(&path).ok()?;
        let intact = entry.split_first_chunk().filter(|(sum, rest)| u64::from_le_bytes(**sum) == digest(rest));
        let Some(image) = intact.and_then(|(_, rest)| rest.strip_prefix(key.as_bytes())?.strip_prefix(b"\0")) else {
            log::warn!("{} is damaged, and will be rebuilt", path.display());
            return None;
        };
        // The modification time tells `trim` that the entry is in use.
        let _ = File::options().write(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        Some(image.to_vec())
    }

    pub fn put(&self, key: &str, image: &[u8]) {
        // Listing a full cache takes as long as a compile, so only some writes trim it. The key's digest serves as a
        // random number, which gives about one trim for each 256th of the capacity that is written.
        let is_due = digest(key.as_bytes()) % (self.capacity / 256 + 1) < (key.len() + image.len()) as u64;
        if let Err(error) = self.write(key, image).and_then(|()| if is_due { self.trim() } else { Ok(()) }) {
            log::debug!("cannot write to the cache in {}: {error}", self.folder.display());
        }
    }

    fn path(&self, key: &str) -> PathBuf {
        self.folder.join(format!("{:016x}{SUFFIX}", digest(key.as_bytes())))
    }

    fn write(&self, key: &str, image: &[u8]) -> io::Result<()> {
        static WRITES: AtomicU64 = AtomicU64::new(0);
        let contents = [key.as_bytes(), b"\0", image].concat();
        let draft = self.folder.join(format!("draft-{}-{}{SUFFIX}", std::process::id(), WRITES.fetch_add(1, Relaxed)));
        fs::create_dir_all(&self.folder)?;
        fs::write(&draft, [&digest(&contents).to_le_bytes(), &contents[..]].concat())
            .and_then(|()| fs::rename(&draft, self.path(key)))
            .inspect_err(|_| drop(fs::remove_file(&draft)))
    }

    /// Deletes the entries that were used longest ago, until the rest fit.
    fn trim(&self) -> io::Result<()> {
        let ours =
            self.folder.read_dir()?.flatten().filter(|file| file.file_name().to_string_lossy().ends_with(SUFFIX));
        let described = |file: fs::DirEntry| {
            let metadata = file.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), file.path()))
        };
        let mut entries: Vec<_> = ours.filter_map(described).collect();
        entries.sort();
        let mut total = 0;
        for (_, size, path) in entries.iter().rev() {
            total += size;
            if total > self.capacity {
                // Another process may have deleted the file already.
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

pub(super) fn digest(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    fn fresh(name: &str, capacity: u64) -> DiskCache {
        let folder = std::env::temp_dir().join(format!("warpsmith-{name}-{}", std::process::id()));
        let _ = fs::remove_dir_all(&folder);
        DiskCache::new(folder, capacity)
    }

    #[test]
    fn any_damage_is_a_miss() -> io::Result<()> {
        let cache = fresh("damage", 1000);
        cache.put("key", b"image");
        assert_eq!(cache.get("key").unwrap(), b"image");
        let entry = fs::read(cache.path("key"))?;
        for at in 0..entry.len() {
            let mut flipped = entry.clone();
            flipped[at] ^= 1;
            for damaged in [&flipped, &entry[..at]] {
                fs::write(cache.path("key"), damaged)?;
                assert_eq!(cache.get("key"), None);
            }
        }
        fs::write(cache.path("ke"), entry)?;
        assert_eq!(cache.get("ke"), None);
        fs::remove_dir_all(cache.folder)
    }

    #[test]
    fn the_entry_used_longest_ago_goes_and_other_files_stay() -> io::Result<()> {
        let cache = fresh("trim", 250);
        for (key, seconds) in [("a", 1000), ("b", 2000)] {
            cache.put(key, &[7; 100]);
            let file = File::options().write(true).open(cache.path(key))?;
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds))?;
        }
        fs::write(cache.folder.join("notes.txt"), [0; 1000])?;
        cache.get("a").unwrap();
        cache.put("c", &[7; 100]);
        assert_eq!(["a", "b", "c"].map(|key| cache.get(key).is_some()), [true, false, true]);
        assert!(cache.folder.join("notes.txt").exists());
        fs::remove_dir_all(cache.folder)
    }

    #[test]
    fn readers_never_see_half_an_entry() -> io::Result<()> {
        let cache = fresh("threads", 1 << 20);
        let rewrite = || {
            for _ in 0..50 {
                cache.put("key", &[7; 20_000]);
                assert_eq!(cache.get("key").unwrap(), [7; 20_000]);
            }
        };
        std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(rewrite))));
        fs::remove_dir_all(cache.folder)
    }

    #[test]
    fn a_folder_that_cannot_be_written_is_no_error() {
        let cache = DiskCache::new(std::env::current_exe().unwrap().join("below-a-file"), 1000);
        cache.put("key", b"image");
        assert_eq!(cache.get("key"), None);
    }
}
