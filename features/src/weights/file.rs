//! Reading parts of a file on disk.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    ops::Range,
    path::Path,
};

use super::{WeightsError, safetensors::Source};

pub(super) struct LocalFile {
    name: String,
    file: File,
}

impl LocalFile {
    pub fn open(path: &Path) -> Result<Self, WeightsError> {
        let name = path.display().to_string();
        match File::open(path) {
            Ok(file) => Ok(Self { name, file }),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Err(WeightsError::Missing { file: name }),
            Err(cause) => Err(WeightsError::Unreadable { file: name, cause }),
        }
    }

    fn unreadable(&self, cause: io::Error) -> WeightsError {
        WeightsError::Unreadable { file: self.name(), cause }
    }
}

impl Source for LocalFile {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn read(&mut self, range: Range<u64>) -> Result<Vec<u8>, WeightsError> {
        let metadata = self.file.metadata().map_err(|cause| self.unreadable(cause))?;
        if metadata.is_file() && metadata.len() < range.end {
            return Err(WeightsError::CutShort { file: self.name(), length: metadata.len(), needed: range.end });
        }
        let mut bytes = vec![0; (range.end - range.start) as usize];
        self.file.seek(SeekFrom::Start(range.start)).map_err(|cause| self.unreadable(cause))?;
        self.file.read_exact(&mut bytes).map_err(|cause| self.unreadable(cause))?;
        Ok(bytes)
    }
}
