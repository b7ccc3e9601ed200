use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;

use candle_core::Device;
use candle_core::safetensors::Load;
use graphsieve_graph::save::{Checksum, Refusal, write_atomically};
use safetensors::{SafeTensors, View};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{ModelError, Result, Tensors};

const FORMAT_VERSION: u32 = 1;

/// The one metadata key. Several would be written in a different order each time.
const KEY: &str = "graphsieve";

/// Tensors with the configuration that gives them meaning, stored as a safetensors file.
///
/// Any safetensors reader can open it. Its metadata holds the format version, the kind of model,
/// the configuration as JSON, and a checksum of all that and of every tensor.
///
/// ```
/// use graphsieve_nn::{ModelFile, Tensors};
/// let bytes = ModelFile { config: vec![3, 4], tensors: Tensors::new() }.to_bytes("a toy")?;
/// assert_eq!(ModelFile::<Vec<u8>>::from_bytes(&bytes, "a toy")?.config, [3, 4]);
/// assert!(ModelFile::<Vec<u8>>::from_bytes(&bytes, "a tool").is_err());
/// # Ok::<(), graphsieve_nn::ModelError>(())
/// ```
#[derive(Debug, Clone)]
pub struct ModelFile<Config> {
    /// The architecture, the input encoding, and whatever else rebuilds the model.
    pub config: Config,
    /// The weights.
    pub tensors: Tensors,
}

/// The part of the header that every version shares.
#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    kind: String,
    config: serde_json::Value,
    checksum: u32,
}

impl Header {
    /// `tensors` must come in the order of their names.
    fn checksum_with<'a>(&self, tensors: impl Iterator<Item = (&'a str, impl View)>) -> u32 {
        let mut checksum = Checksum::new();
        checksum.update(format!("{} {} ", self.version, self.kind).as_bytes());
        let mut config = self.config.clone();
        config.sort_all_objects();
        checksum.update(config.to_string().as_bytes());
        for (name, tensor) in tensors {
            checksum.update(format!(" {name} {} ", tensor.dtype()).as_bytes());
            tensor.shape().iter().for_each(|&side| checksum.update(&(side as u64).to_le_bytes()));
            checksum.update(&tensor.data());
        }
        checksum.finalize()
    }
}

impl<Config: Serialize> ModelFile<Config> {
    /// The file's bytes. `kind` names the model in errors, such as "a stability estimator".
    pub fn to_bytes(&self, kind: &str) -> Result<Vec<u8>> {
        let config = serde_json::to_value(&self.config).map_err(io::Error::other)?;
        let mut header = Header { version: FORMAT_VERSION, kind: kind.into(), config, checksum: 0 };
        let tensors = || self.tensors.iter().map(|(name, tensor)| (name.as_str(), tensor));
        header.checksum = header.checksum_with(tensors());
        let header = serde_json::to_string(&header).map_err(io::Error::other)?;
        let metadata = HashMap::from([(KEY.to_owned(), header)]);
        Ok(safetensors::serialize(tensors(), Some(metadata)).map_err(io::Error::other)?)
    }

    /// Writes the file atomically: a failed or interrupted save leaves the old file whole.
    pub fn save(&self, path: impl AsRef<Path>, kind: &str) -> Result<()> {
        let bytes = self.to_bytes(kind)?;
        Ok(write_atomically(path.as_ref(), |file| file.write_all(&bytes))?)
    }
}

impl<Config: DeserializeOwned> ModelFile<Config> {
    /// Reads a file of this `kind` onto the CPU, or says that it is damaged, newer or another kind.
    pub fn from_bytes(bytes: &[u8], kind: &str) -> Result<Self> {
        let other = |found: &str| Refusal::WrongKind { expected: kind.into(), found: found.into() };
        // A safetensors file is the length of a JSON object in eight bytes, then the object.
        if bytes.get(8).is_some_and(|&first| first != b'{') {
            return Err(other("not a safetensors file").into());
        }
        let cut = |error| ModelError::damaged(format!("it is cut short or altered ({error})"));
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(cut)?;
        let header = metadata.metadata().as_ref().and_then(|entries| entries.get(KEY));
        let header = header.ok_or_else(|| other("another program's safetensors file"))?;
        let Versioned { version } = serde_json::from_str(header).map_err(ModelError::damaged)?;
        if version > FORMAT_VERSION {
            return Err(Refusal::Newer { found: version, supported: FORMAT_VERSION }.into());
        }
        let header: Header = serde_json::from_str(header).map_err(ModelError::damaged)?;
        let mut views = SafeTensors::deserialize(bytes).map_err(cut)?.tensors();
        views.sort_by(|a, b| a.0.cmp(&b.0));
        let named = views.iter().map(|(name, view)| (name.as_str(), view));
        if header.checksum_with(named) != header.checksum {
            return Err(ModelError::damaged("its checksum does not match"));
        }
        if header.kind != kind {
            return Err(other(&header.kind).into());
        }
        let tensors = views.into_iter().map(|(name, view)| Ok((name, view.load(&Device::Cpu)?)));
        Ok(Self {
            config: serde_json::from_value(header.config).map_err(ModelError::damaged)?,
            tensors: tensors.collect::<Result<_>>()?,
        })
    }

    /// Like [`ModelFile::from_bytes`], from a path.
    pub fn load(path: impl AsRef<Path>, kind: &str) -> Result<Self> {
        Self::from_bytes(&std::fs::read(path)?, kind)
    }
}
