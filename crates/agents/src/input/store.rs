//! A file that is read by position. A mapped file would crash the program when it is truncated.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

#[derive(Clone, Debug)]
pub struct Store(Arc<Mutex<File>>);

impl Store {
    pub fn new(file: File) -> Self {
        Self(Arc::new(Mutex::new(file)))
    }

    /// A private temporary file without a name, which is gone when the program ends.
    pub fn spool() -> io::Result<Self> {
        tempfile::tempfile().map(Self::new)
    }

    fn file(&self) -> MutexGuard<'_, File> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn metadata(&self) -> io::Result<std::fs::Metadata> {
        self.file().metadata()
    }

    pub fn append(&self, bytes: &[u8]) -> io::Result<()> {
        let mut file = self.file();
        file.seek(SeekFrom::End(0))?;
        file.write_all(bytes)
    }

    /// Up to `length` bytes from `offset`; fewer at the end of the file.
    pub fn read(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(length);
        let mut file = self.file();
        file.seek(SeekFrom::Start(offset))?;
        (&mut *file).take(length as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Like [`Read::read`], from `offset`.
    pub fn read_into(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file();
        file.seek(SeekFrom::Start(offset))?;
        file.read(buffer)
    }
}
