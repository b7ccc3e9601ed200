//! Peels off compression, told by its magic bytes, and gives the text inside as UTF-8.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use crate::error::{ReadError, Result};
use crate::{Limits, ReadOptions, archive};

pub(crate) type Bytes<'a> = Box<dyn Read + Send + 'a>;

const HEAD_BYTES: u64 = 4096;
const COMPRESSED_BUFFER: usize = 1 << 15;
const MAX_LAYERS: usize = 4;

/// A stream whose first bytes can be looked at before it is read.
pub(crate) struct Source<'a> {
    head: Cursor<Vec<u8>>,
    rest: Bytes<'a>,
    /// A fault met after some of the head. It waits its turn, so that no data before it is lost.
    fault: Option<io::Error>,
}

impl<'a> Source<'a> {
    fn new(mut rest: Bytes<'a>) -> io::Result<Self> {
        let mut head = Vec::with_capacity(HEAD_BYTES as usize);
        let fault = match rest.by_ref().take(HEAD_BYTES).read_to_end(&mut head) {
            Err(fault) if head.is_empty() => return Err(fault),
            outcome => outcome.err(),
        };
        if head.len() < HEAD_BYTES as usize {
            // A terminal would wait for a second end of input.
            rest = Box::new(io::empty());
        }
        Ok(Self { head: Cursor::new(head), rest, fault })
    }

    pub fn head(&self) -> &[u8] {
        self.head.get_ref()
    }

    /// The whole stream, as a zip archive's directory is at its end.
    fn into_archive(self, limits: &Limits) -> Result<Vec<u8>> {
        let (mut bytes, limit) = (Vec::new(), limits.archive_bytes);
        if self.take(limit.saturating_add(1)).read_to_end(&mut bytes)? as u64 > limit {
            return Err(ReadError::limit(format_args!("the archive is longer than {limit} bytes")));
        }
        Ok(bytes)
    }
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.head.read(buffer)? {
            0 => self.fault.take().map_or_else(|| self.rest.read(buffer), Err),
            length => Ok(length),
        }
    }
}

pub(crate) struct Unpacked<'a> {
    pub source: Source<'a>,
    /// The file that was chosen in a zip archive.
    pub member: Option<String>,
}

pub(crate) fn unpack<'a>(mut bytes: Bytes<'a>, options: &ReadOptions) -> Result<Unpacked<'a>> {
    let buffered = |source| BufReader::with_capacity(COMPRESSED_BUFFER, source);
    let mut member = None;
    for _ in 0..=MAX_LAYERS {
        let source = Source::new(bytes)?;
        bytes = match source.head() {
            [0x1f, 0x8b, ..] => {
                checked("gzip", flate2::bufread::MultiGzDecoder::new(buffered(source)))
            }
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, 0x59, ..]
            | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, ..] => {
                checked("bzip2", bzip2::bufread::MultiBzDecoder::new(buffered(source)))
            }
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => {
                const WINDOW_KIB: u32 = 1 << 19;
                let reader =
                    lzma_rust2::XzReader::new_mem_limit(buffered(source), true, WINDOW_KIB);
                checked("xz", reader)
            }
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                checked("zstd", ZstdFrames { source: buffered(source), frame: None })
            }
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => {
                let archive = source.into_archive(&options.limits)?;
                let (name, content) = archive::open(archive, options.member.as_deref())?;
                member = Some(name);
                checked("zip", content)
            }
            _ => {
                let mut decoding = DecodeReaderBytesBuilder::new();
                let text = decoding.utf8_passthru(true).strip_bom(true).build(source);
                return Ok(Unpacked { source: Source::new(Box::new(text))?, member });
            }
        };
    }
    Err(ReadError::limit(format_args!("the file is compressed more than {MAX_LAYERS} times over")))
}

fn checked<'a>(compression: &'static str, decoder: impl Read + Send + 'a) -> Bytes<'a> {
    Box::new(Explained { compression, decoder })
}

/// Puts a decompressor's terse errors in plain words.
struct Explained<R> {
    compression: &'static str,
    decoder: R,
}

impl<R: Read> Read for Explained<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.decoder.read(buffer).map_err(|error| {
            let cause = format!("the {} data is truncated or damaged ({error})", self.compression);
            io::Error::new(error.kind(), cause)
        })
    }
}

/// Every frame of a zstd stream, with checksums verified; ruzstd's own reader does neither.
struct ZstdFrames<R> {
    source: R,
    frame: Option<FrameDecoder>,
}

impl<R: BufRead> ZstdFrames<R> {
    fn start_frame(&mut self) -> io::Result<()> {
        let mut frame = FrameDecoder::new();
        match frame.init(&mut self.source) {
            Ok(()) => self.frame = Some(frame),
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length,
                ..
            })) => {
                let mut skipped = self.source.by_ref().take(length.into());
                if io::copy(&mut skipped, &mut io::sink())? < length.into() {
                    return Err(io::ErrorKind::UnexpectedEof.into());
                }
            }
            Err(error) => return Err(io::Error::other(error)),
        }
        Ok(())
    }
}

impl<R: BufRead> Read for ZstdFrames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let Some(frame) = &mut self.frame else {
                if self.source.fill_buf()?.is_empty() {
                    return Ok(0);
                }
                self.start_frame()?;
                continue;
            };
            if frame.can_collect() > 0 {
                return frame.read(buffer);
            } else if !frame.is_finished() {
                let one_block = BlockDecodingStrategy::UptoBlocks(1);
                frame.decode_blocks(&mut self.source, one_block).map_err(io::Error::other)?;
            } else if (frame.get_checksum_from_data())
                .is_some_and(|stated| Some(stated) != frame.get_calculated_checksum())
            {
                return Err(io::Error::new(io::ErrorKind::InvalidData, "wrong checksum"));
            } else {
                self.frame = None;
            }
        }
    }
}
