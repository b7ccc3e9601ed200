//! Arrays from a `.npz` file, in whichever numeric type they were saved.

use std::fmt::Display;
use std::io::{Read, Seek};

use ndarray::ArrayD;
use ndarray_npy::npy::header::Header;
use ndarray_npy::{ReadNpyError, ReadNpyExt};

use crate::{Result, RewireError};

pub(crate) fn fault(name: &'static str, problem: impl Display) -> RewireError {
    RewireError::Array { name, problem: problem.to_string() }
}

pub(crate) struct Npz<R>(zip::ZipArchive<R>);

impl<R: Read + Seek> Npz<R> {
    pub fn new(stream: R) -> Result<Self> {
        zip::ZipArchive::new(stream).map(Self).map_err(|e| RewireError::Archive(e.to_string()))
    }

    /// An array in row order, with each element passed through `convert`.
    pub fn array<T>(
        &mut self,
        name: &'static str,
        convert: impl Fn(f64) -> T,
    ) -> Result<ArrayD<T>> {
        let bytes = self.member(name)?;
        let header = check_header(&bytes).map_err(|problem| fault(name, problem))?;
        macro_rules! try_types {
            ($($element:ty => $widen:expr),*) => {$(
                match ArrayD::<$element>::read_npy(&bytes[..]) {
                    Ok(array) => return Ok(array.as_standard_layout().mapv(|x| convert($widen(x)))),
                    Err(ReadNpyError::WrongDescriptor(_)) => {}
                    Err(error) => return Err(fault(name, format_args!("is damaged: {error}"))),
                }
            )*};
        }
        try_types!(
            f32 => f64::from, i64 => |x| x as f64, bool => f64::from, f64 => f64::from,
            i32 => f64::from, u8 => f64::from, i8 => f64::from, i16 => f64::from,
            u16 => f64::from, u32 => f64::from, u64 => |x| x as f64
        );
        let found = header.type_descriptor;
        Err(fault(
            name,
            format_args!("has the type {found}; expected integers, booleans, float32 or float64"),
        ))
    }

    fn member(&mut self, name: &'static str) -> Result<Vec<u8>> {
        let Some(index) = self.0.index_for_name(&format!("{name}.npy")) else {
            let found =
                self.0.file_names().flatten().map(|file| file.trim_end_matches(".npy").to_owned());
            return Err(RewireError::MissingArray { name, found: found.collect() });
        };
        let mut bytes = Vec::new();
        let read = self.0.by_index(index).and_then(|mut file| Ok(file.read_to_end(&mut bytes)?));
        read.map_err(|error| fault(name, format_args!("cannot be read: {error}")))?;
        Ok(bytes)
    }
}

/// Refuses a header that would make the parser recurse, or allocate more than the data holds.
fn check_header(bytes: &[u8]) -> std::result::Result<Header, String> {
    const MOST_BYTES: usize = 512;
    const MOST_BRACKETS: usize = 4;
    let head = &bytes[..bytes.len().min(MOST_BYTES)];
    let length = match head {
        [_, _, _, _, _, _, 1, _, low, high, ..] => 10 + u16::from_le_bytes([*low, *high]) as usize,
        [_, _, _, _, _, _, _, _, low, high, 0, 0, ..] => {
            12 + u16::from_le_bytes([*low, *high]) as usize
        }
        _ => usize::MAX,
    };
    let brackets = |text: &[u8]| text.iter().filter(|byte| b"([{".contains(byte)).count();
    if head.get(..length).is_none_or(|text| brackets(text) > MOST_BRACKETS) {
        return Err("is not a plain array of numbers".into());
    }
    let header =
        Header::from_reader(&mut &*head).map_err(|error| format!("is damaged: {error}"))?;
    let elements = header.shape.iter().try_fold(1usize, |product, &side| product.checked_mul(side));
    match elements {
        Some(elements) if elements <= bytes.len() => Ok(header),
        _ => Err(format!("declares the shape {:?}, but has {} bytes", header.shape, bytes.len())),
    }
}
