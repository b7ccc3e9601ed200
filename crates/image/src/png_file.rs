use std::io::{self, Write};
use std::path::Path;

use graphsieve_graph::save::write_atomically;
use ndarray::Array2;

/// Writes levels as a colour PNG, from black through red to yellow.
///
/// The file uses a palette, so its pixel indices are the levels themselves.
pub fn write_png(levels: &Array2<u8>, writer: impl Write) -> io::Result<()> {
    let side = |length: usize| u32::try_from(length).map_err(io::Error::other);
    let mut encoder = png::Encoder::new(writer, side(levels.ncols())?, side(levels.nrows())?);
    let colour = |level| match level {
        0 => [0; 3],
        _ => colorous::INFERNO.eval_rational(level, 256).into_array(),
    };
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette((0..256).flat_map(colour).collect::<Vec<u8>>());
    encoder.set_compression(png::Compression::Fast);
    let mut image = encoder.write_header()?;
    image.write_image_data(&levels.iter().copied().collect::<Vec<u8>>())?;
    Ok(image.finish()?)
}

/// Like [`write_png`], to a file that is replaced atomically.
pub fn save_png(levels: &Array2<u8>, path: impl AsRef<Path>) -> io::Result<()> {
    write_atomically(path.as_ref(), |file| write_png(levels, file))
}
