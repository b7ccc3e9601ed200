//! Works out from the first rows how an edge list is laid out.

use super::fields::{self, BLANKS, Fields};
use super::header::{self, Row};
use super::names::{self, Evidence, is_number};
use super::shape;
use crate::error::{ReadError, Result, excerpt};
use crate::text::{Block, Sample, integer, integers, line_from, words};
use crate::{Column, ReadOptions};

pub(super) const SAMPLE_ROWS: usize = 100;
const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', BLANKS];

#[derive(Default)]
pub(super) struct Layout {
    /// Where the edges start in the sample.
    pub body_start: usize,
    pub separator: u8,
    pub ends: [usize; 2],
    /// The column of scores, and the least that is kept.
    pub threshold: Option<(usize, f64)>,
    /// A row with more fields has a separator in an unquoted label.
    pub width: Option<usize>,
    /// The header's names for the ends. They come again where files were joined.
    pub end_names: Option<[Vec<u8>; 2]>,
    /// Whether labels start with `#`, as hashtags do, so that only `# ` starts a comment.
    pub hash_labels: bool,
    pub bipartite: bool,
    pub undirected: bool,
    /// The line of a comment that counts the edges, and its count.
    pub declared_rows: Option<(u64, u64)>,
    pub size_line: Option<SizeLine>,
    pub assumptions: Vec<String>,
}

/// A first row that may give the numbers of nodes and edges. Only the whole file can tell.
pub(super) struct SizeLine {
    pub line: u64,
    pub nodes: u64,
    pub edges: u64,
    pub row: Block,
}

impl Layout {
    pub fn find(sample: Sample<'_>, options: &ReadOptions) -> Result<Self> {
        let hashtag =
            |window: &[u8]| matches!(window, [b',' | b';' | b'\t' | b' ', b'#', b'0'..=u8::MAX]);
        let second_is_hashtag = |line: &[u8]| {
            let mut windows = line.windows(3).skip_while(|w| !SEPARATORS.contains(&w[0]));
            windows.next().is_some_and(hashtag) && !line.starts_with(b"# ")
        };
        let hash_labels = memchr::memchr(b'#', sample.bytes).is_some()
            && sample.lines().take(SAMPLE_ROWS).any(second_is_hashtag);
        let mut layout = Self { hash_labels, bipartite: options.bipartite, ..Self::default() };
        let last_comment = layout.read_comments(sample);
        layout.undirected |= layout.bipartite;
        layout.separator = options.separator.unwrap_or_else(|| layout.guess_separator(sample));
        if !matches!(layout.separator, b'\t' | b' '..=b'~') || layout.separator == b'"' {
            return Err(ReadError::ambiguous("`--separator` must be a tab or a plain character"));
        }
        layout.assumptions.push(match layout.separator {
            BLANKS => "columns are separated by blanks".into(),
            other => format!("columns are separated by {:?}", other as char),
        });

        let rows = layout.split_rows(sample, layout.separator);
        let index = header::find(&rows, options)?;
        let body = &rows[index.map_or(0, |index| index + 1).min(rows.len())..];
        let commented = last_comment.and_then(|comment| layout.as_header(comment, body, options));
        let header = index.and_then(|index| rows.get(index)).filter(|row| row.filled() > 1);
        layout.choose_columns(header.or(commented.as_ref()), body, options)?;
        if let Some(row) = index.and_then(|index| rows.get(index)) {
            layout.skip_header(row, body, sample, options);
        } else if options.columns.is_none() {
            shape::check(body, sample)?;
            if let Some(first) = body.first().filter(|row| !is_number(row.get(0))) {
                layout.assumptions.push(format!("line {} is an edge, not a header", first.line));
            }
            if let (Some(first), None) = (rows.first(), options.header) {
                layout.hold_back_size_line(first, sample, options);
            }
        }
        if layout.bipartite {
            layout.assumptions.push("the two columns are separate sets of nodes".into());
        }
        Ok(layout)
    }

    /// Whether the first line is a comment, a code fence or Excel's `sep=` hint.
    #[inline]
    pub fn is_comment(&self, lines: &[u8]) -> bool {
        const CELL_ERRORS: [&[u8]; 5] = [b"#N/A", b"#DIV/0!", b"#REF!", b"#VALUE!", b"#NAME?"];
        let indent = lines.iter().take_while(|&&byte| byte == b' ' || byte == b'\t').count();
        match &lines[indent..] {
            cell @ [b'#', ..] if CELL_ERRORS.iter().any(|error| cell.starts_with(error)) => false,
            [b'#', b'0'..=u8::MAX, ..] => !self.hash_labels,
            [b'#' | b'%', ..] | [b'`', b'`', b'`', ..] | [b'/', b'/', b' ', ..] => true,
            [b's', b'e', b'p', b'=', _, rest @ ..] => line_from(rest, 0).trim_ascii().is_empty(),
            _ => false,
        }
    }

    /// Takes in what KONECT and SNAP say in their comments. Returns the last comment and its line.
    fn read_comments<'a>(&mut self, sample: Sample<'a>) -> Option<(u64, &'a [u8])> {
        let (mut last, mut is_konect) = (None, false);
        for (text, line) in sample.lines().zip(1..).filter(|(l, _)| !l.trim_ascii().is_empty()) {
            if !self.is_comment(text) {
                break;
            }
            let content = &text.trim_ascii_start()[1..];
            match words(content).take(5).collect::<Vec<_>>()[..] {
                [
                    kind @ (b"bip" | b"sym" | b"asym" | b"bipartite" | b"directed" | b"undirected"),
                    ..,
                ] if last.is_none() && text.starts_with(b"%") => {
                    is_konect = true;
                    self.bipartite |= kind.starts_with(b"bip");
                    self.undirected = matches!(kind, b"sym" | b"undirected");
                }
                [b"Nodes:", _, b"Edges:", count] => {
                    self.declared_rows = integer(count).map(|count| (line, count));
                }
                _ if std::mem::take(&mut is_konect) => {
                    let counts = integers(content).unwrap_or_default();
                    self.declared_rows = counts.first().map(|&count| (line, count));
                }
                _ => {}
            }
            last = Some((line, content));
        }
        last
    }

    /// The first rows that hold anything. A faulty one ends the sample, to be reported when parsed.
    pub fn split_rows<'a>(&self, sample: Sample<'a>, separator: u8) -> Vec<Row<'a>> {
        let (mut rows, mut start, mut line) = (Vec::with_capacity(SAMPLE_ROWS), 0, 1);
        while start < sample.bytes.len() && rows.len() < SAMPLE_ROWS {
            let (text, mut fields) = (line_from(sample.bytes, start), Fields::new());
            let end = match self.is_comment(text) {
                true => start + text.len(),
                false => match fields::split(sample.bytes, start, separator, &mut fields) {
                    Ok(end) => end,
                    Err(_) => break,
                },
            };
            if !fields.is_empty() {
                rows.push(Row { fields, line, start, end });
            }
            line += memchr::memchr_iter(b'\n', &sample.bytes[start..end]).count() as u64;
            start = end;
        }
        rows
    }

    /// Prefers the separator that reveals a header, then numbers, then a steady number of columns.
    fn guess_separator(&self, sample: Sample<'_>) -> u8 {
        let merit = |&separator: &u8| {
            let rows = self.split_rows(sample, separator);
            let mostly = |test: &dyn Fn(&Row<'_>) -> bool| {
                2 * rows.iter().filter(|row| test(row)).count() >= rows.len().max(1)
            };
            let last_width = rows.last().map_or(0, |row| row.fields.len());
            // networkx ends each row with a dictionary, whose commas separate nothing.
            let splits = mostly(&|row| row.filled() > 1 && !row.get(0).contains(&b'{'));
            let is_header = |row: &Row<'_>| names::end_columns(&row.fields).is_some();
            let numeric = mostly(&|row| integer(row.get(0)).and(integer(row.get(1))).is_some());
            let named = separator != BLANKS && rows.iter().take(5).any(is_header);
            let steady = mostly(&|row| row.fields.len() == last_width) && separator != BLANKS;
            (splits && named, numeric, splits, steady)
        };
        let present = |&separator: &u8| memchr::memchr(separator, sample.bytes).is_some();
        let candidates: Vec<u8> = SEPARATORS.into_iter().filter(present).collect();
        match candidates[..] {
            [] => BLANKS,
            [only] => only,
            _ => candidates.into_iter().rev().max_by_key(merit).unwrap_or(BLANKS),
        }
    }

    /// The comment as a header, if it names the columns as SNAP's and STRING's do.
    fn as_header<'a>(
        &self,
        (line, comment): (u64, &'a [u8]),
        body: &[Row<'_>],
        options: &ReadOptions,
    ) -> Option<Row<'a>> {
        let mut row = Row { fields: Fields::new(), line, start: 0, end: 0 };
        fields::split(comment, 0, self.separator, &mut row.fields).ok()?;
        let fits = match header::wanted_names(options).next() {
            Some(_) => row.has_names_in(options),
            None => {
                row.fields.len() == body.first()?.fields.len()
                    && names::end_columns(&row.fields).is_some()
            }
        };
        (fits && options.header != Some(false)).then_some(row)
    }

    fn choose_columns<'a>(
        &mut self,
        header: Option<&Row<'a>>,
        body: &[Row<'a>],
        options: &ReadOptions,
    ) -> Result<()> {
        // R leaves the column of row numbers out of its header.
        let numbered = |(row, number): (&Row<'_>, u64)| {
            header.is_some_and(|header| row.fields.len() == header.fields.len() + 1)
                && integer(row.get(0)) == Some(number)
        };
        let shift = usize::from(body.len() > 1 && body.iter().zip(1..).all(numbered));
        let choose = |problem: &str| {
            let Some(row) = header.or(body.first()) else { return ReadError::ambiguous(problem) };
            let names: Vec<String> = row.fields.iter().take(30).map(|f| excerpt(f)).collect();
            ReadError::ambiguous(format_args!("{problem}; the row has {}", names.join(", ")))
                .at_line(row.line)
        };
        let locate = |column: &Column| match column {
            Column::Index(index) => Ok(*index),
            Column::Name(name) => (header.and_then(|header| header.column_named(name)))
                .map(|index| index + shift)
                .ok_or_else(|| choose(&format!("no column is named {name:?}"))),
        };
        self.ends = match (&options.columns, header) {
            (Some([source, target]), _) => [locate(source)?, locate(target)?],
            (None, None) => [0, 1],
            (None, Some(header)) => default_ends(header)
                .ok_or_else(|| choose("name the two columns of nodes with `--columns`"))?
                .map(|index| index + shift),
        };
        if self.ends[0] == self.ends[1] {
            return Err(choose("`--columns` needs two different columns"));
        }
        if let Some(header) = header {
            let names = self.ends.map(|column| header.get(column.wrapping_sub(shift)).to_vec());
            let [source, target] = [&names[0], &names[1]].map(|name| excerpt(name));
            self.assumptions.push(format!("edges join the columns {source} and {target}"));
            self.end_names =
                Some(names).filter(|names| !is_number(&names[0]) && !options.verbatim_labels);
            let widest = body.iter().map(|row| row.fields.len()).min().unwrap_or(0);
            self.width = Some(widest.max(header.fields.len() + shift));
        }
        if let Some(least) = options.min_score {
            let named = header.and_then(|header| names::score_column(&header.fields));
            let column = match (&options.score_column, named) {
                (Some(column), _) => locate(column)?,
                (None, Some(index)) => index + shift,
                (None, None) if self.ends == [0, 1] && self.width.is_none_or(|w| w == 3) => 2,
                (None, None) => return Err(choose("name the scores with `--score-column`")),
            };
            self.assumptions.push(format!("the scores are in column {}", column.saturating_add(1)));
            self.threshold = Some((column, least));
        }
        Ok(())
    }

    fn skip_header(
        &mut self,
        header: &Row<'_>,
        body: &[Row<'_>],
        sample: Sample<'_>,
        options: &ReadOptions,
    ) {
        if self.hold_back_size_line(header, sample, options) {
            return;
        }
        self.body_start = header.end;
        self.assumptions.push(format!("line {} is a header", header.line));
        if let [units, below @ ..] = body
            && below.len() > 1
            && self.ends.iter().all(|&column| header::is_numeric(below, column))
            && (self.ends.iter().all(|&column| names::is_unit(units.get(column)))
                || names::end_columns(&units.fields)
                    .is_some_and(|(_, evidence)| !matches!(evidence, Evidence::Numbered)))
        {
            self.body_start = units.end;
            self.assumptions.push(format!("line {} belongs to the header", units.line));
        }
    }

    fn hold_back_size_line(
        &mut self,
        row: &Row<'_>,
        sample: Sample<'_>,
        options: &ReadOptions,
    ) -> bool {
        let numbers: Option<Vec<u64>> = row.fields.iter().map(|field| integer(field)).collect();
        let (nodes, edges) = match numbers.as_deref() {
            _ if self.declared_rows.is_some() || options.columns.is_some() => return false,
            Some(&[nodes, edges]) => (nodes, edges),
            Some(&[rows, columns, edges]) if rows == columns => (rows, edges),
            _ => return false,
        };
        if options.header.is_none() && (nodes < 3 || edges < 2) {
            return false;
        }
        let (line, bytes) = (row.line, sample.bytes[row.start..row.end].to_vec());
        self.size_line =
            Some(SizeLine { line, nodes, edges, row: Block { bytes, first_line: line } });
        self.body_start = row.end;
        true
    }
}

/// The columns named like ends, or else the first two that are not named like something else.
fn default_ends(header: &Row<'_>) -> Option<[usize; 2]> {
    if let Some((ends, _)) = names::end_columns(&header.fields) {
        return Some(ends);
    }
    let width = header.fields.len();
    let is_row_id = |column| column == 0 && width > 2 && names::plain(header.get(0)) == "id";
    let mut columns = (0..width).filter(|&c| !names::is_attribute(header.get(c)) && !is_row_id(c));
    let ends = [columns.next()?, columns.next()?];
    // `source` without a partner suggests that its partner is missing.
    let lone_name = ends.iter().filter(|&&c| names::is_end_name(header.get(c))).count() == 1;
    (width == 2 || !lone_name).then_some(ends)
}
