use std::{fmt, io};

use graphsieve_graph::GraphError;

pub(crate) type Result<T> = std::result::Result<T, ReadError>;

/// Why a file could not be read. It prints as `file, line 7: cause`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct ReadError {
    /// The path, or the name given to the stream.
    pub file: String,
    /// The line, from 1, if the fault has one.
    pub line: Option<u64>,
    /// The sort of fault.
    pub kind: ReadErrorKind,
    /// What was expected and found, and the option that settles it if there is one.
    pub cause: String,
}

/// The sort of a [`ReadError`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReadErrorKind {
    /// The system or the decompressor could not deliver the bytes.
    Io(io::ErrorKind),
    /// The content breaks its format, or ends too soon.
    Malformed,
    /// The file can be read in two ways, or the options do not fit it.
    Ambiguous,
    /// The file is past one of the [`Limits`](crate::Limits).
    Limit,
}

impl ReadError {
    pub(crate) fn new(kind: ReadErrorKind, cause: impl fmt::Display) -> Self {
        Self { file: String::new(), line: None, kind, cause: cause.to_string() }
    }

    pub(crate) fn malformed(cause: impl fmt::Display) -> Self {
        Self::new(ReadErrorKind::Malformed, cause)
    }

    pub(crate) fn ambiguous(cause: impl fmt::Display) -> Self {
        Self::new(ReadErrorKind::Ambiguous, cause)
    }

    pub(crate) fn limit(cause: impl fmt::Display) -> Self {
        Self::new(ReadErrorKind::Limit, cause)
    }

    pub(crate) fn expected(what: impl fmt::Display, found: &[u8]) -> Self {
        Self::malformed(format_args!("expected {what}, found {}", excerpt(found)))
    }

    /// Sets the line.
    #[must_use]
    pub fn at_line(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    pub(crate) fn or_at_line(self, line: u64) -> Self {
        Self { line: self.line.or(Some(line)), ..self }
    }

    /// Sets the file's name.
    #[must_use]
    pub fn in_file(self, file: &str) -> Self {
        Self { file: file.to_owned(), ..self }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file.as_str(), self.line) {
            ("", None) => Ok(()),
            ("", Some(line)) => write!(formatter, "line {line}: "),
            (file, None) => write!(formatter, "{file}: "),
            (file, Some(line)) => write!(formatter, "{file}, line {line}: "),
        }?;
        formatter.write_str(&self.cause)
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        Self::new(ReadErrorKind::Io(error.kind()), error)
    }
}

impl From<GraphError> for ReadError {
    fn from(error: GraphError) -> Self {
        Self::limit(error)
    }
}

/// The start of some input, quoted and safe to print.
pub(crate) fn excerpt(bytes: &[u8]) -> String {
    const LENGTH: usize = 60;
    match bytes.trim_ascii() {
        [] => "nothing".into(),
        bytes if bytes.len() > LENGTH => format!("{}...", excerpt(&bytes[..LENGTH])),
        bytes => format!("{:?}", String::from_utf8_lossy(bytes)),
    }
}

/// Why a graph could not be written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    /// The system refused the bytes.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The format is unknown, or cannot hold this graph. The text names one that can.
    #[error("{0}")]
    Unsupported(String),
}
