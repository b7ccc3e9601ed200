//! The words that people put in headers and empty cells.

use super::fields::Field;
use crate::text::real;

const END_NAMES: [(&str, &str); 11] = [
    ("source", "target"),
    ("source", "destination"),
    ("source", "dest"),
    ("from", "to"),
    ("src", "dst"),
    ("src", "dest"),
    ("src", "tgt"),
    ("origin", "destination"),
    ("sender", "receiver"),
    ("sender", "recipient"),
    ("bait", "prey"),
];
/// What may surround those names, as in `FromNodeId`, or take a number, as in `protein1`.
const NOUNS: [&str; 12] = [
    "node",
    "vertex",
    "protein",
    "gene",
    "interactor",
    "user",
    "person",
    "author",
    "name",
    "label",
    "symbol",
    "id",
];
const SCORE_NAMES: [&str; 6] =
    ["combinedscore", "score", "weight", "confidence", "value", "rating"];
const OTHER_NAMES: [&str; 9] =
    ["", "unnamed0", "index", "row", "edge", "edgeid", "time", "timestamp", "date"];
const MISSING: [&str; 10] = ["", "na", "nan", "null", "none", "nil", "inf", "div0", "value", "ref"];

/// How surely two names mark the ends of an edge.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    /// Any word with 1 and 2, such as `Character1`.
    Numbered,
    /// A usual noun with 1 and 2, or A and B. Nodes are sometimes named so too.
    NumberedNoun,
    /// A pair such as `source` and `target`.
    Conventional,
}

/// Lower case, with nothing but letters and digits.
pub(super) fn plain(name: &[u8]) -> String {
    let mut text = String::from_utf8_lossy(name).to_lowercase();
    text.retain(char::is_alphanumeric);
    text
}

fn is_nouns(mut text: &str) -> bool {
    while let Some(rest) = NOUNS.iter().find_map(|noun| text.strip_prefix(noun)) {
        text = rest;
    }
    text.is_empty()
}

fn common_start(first: &str, second: &str) -> usize {
    first.bytes().zip(second.bytes()).take_while(|(a, b)| a == b).count()
}

fn evidence(first: &str, second: &str) -> Option<Evidence> {
    let shared = common_start(first, second);
    let differ_by = |(a, b): (&str, &str)| {
        if first.len() + b.len() != second.len() + a.len() {
            return None;
        }
        // The two words may themselves start alike.
        let at = shared.checked_sub(common_start(a, b))?;
        let (before, after) = (first.get(..at)?, first[at..].strip_prefix(a)?);
        (second[at..].strip_prefix(b)? == after).then(|| [before, after].concat())
    };
    let noun = |stem: String| !stem.is_empty() && is_nouns(&stem);
    let is_letters = first.bytes().all(|byte| byte.is_ascii_alphabetic());
    if is_letters && END_NAMES.into_iter().filter_map(differ_by).any(|stem| is_nouns(&stem)) {
        Some(Evidence::Conventional)
    } else if [("1", "2"), ("a", "b")].into_iter().filter_map(differ_by).any(noun) {
        Some(Evidence::NumberedNoun)
    } else {
        let word = |stem: String| stem.len() >= 4 && stem.chars().all(char::is_alphabetic);
        differ_by(("1", "2")).is_some_and(word).then_some(Evidence::Numbered)
    }
}

/// The best pair of columns named like a source and a target.
pub(super) fn end_columns(row: &[Field<'_>]) -> Option<([usize; 2], Evidence)> {
    const MOST_COLUMNS: usize = 64;
    let is_name = |field: &[u8]| field.len() <= 40 && !is_number(field);
    let names: Vec<(usize, String)> = (row.iter().enumerate().take(MOST_COLUMNS))
        .filter(|(_, field)| is_name(field))
        .map(|(column, field)| (column, plain(field)))
        .collect();
    let pairs = names.iter().flat_map(|first| names.iter().map(move |second| (first, second)));
    let pairs = pairs.filter(|((i, _), (j, _))| i != j);
    let found = pairs.filter_map(|((i, a), (j, b))| Some(([*i, *j], evidence(a, b)?)));
    found.min_by_key(|&(_, evidence)| std::cmp::Reverse(evidence))
}

/// Whether this is one half of a conventional pair.
pub(super) fn is_end_name(name: &[u8]) -> bool {
    let name = plain(name);
    END_NAMES.iter().any(|&(source, target)| name == source || name == target)
}

pub(super) fn score_column(header: &[Field<'_>]) -> Option<usize> {
    SCORE_NAMES.iter().find_map(|&wanted| header.iter().position(|name| plain(name) == wanted))
}

/// Whether a column so named surely holds no nodes.
pub(super) fn is_attribute(name: &[u8]) -> bool {
    let name = plain(name);
    SCORE_NAMES.iter().chain(&OTHER_NAMES).any(|&known| name == known)
}

/// Whether this is a number, with a decimal point or comma.
pub(super) fn is_number(field: &[u8]) -> bool {
    field.first().is_some_and(|byte| !byte.is_ascii_alphabetic())
        && score(field).is_some_and(f64::is_finite)
}

pub(super) fn score(field: &[u8]) -> Option<f64> {
    let with_point = || str::from_utf8(field).ok()?.replacen(',', ".", 1).parse().ok();
    if field.contains(&b',') { with_point() } else { real(field) }
}

/// Whether this is how spreadsheets and data frames write "no value".
pub(super) fn is_missing(field: &[u8]) -> bool {
    let name = plain(field);
    MISSING.contains(&&name[..])
        && (field.starts_with(b"#") || !["value", "ref"].contains(&&name[..]))
}

pub(super) fn is_total(field: &[u8]) -> bool {
    ["total", "totals", "sum", "grandtotal"].contains(&&plain(field)[..])
}

/// Whether the cell could describe its column in a second header row, as `(id)` and `int` do.
pub(super) fn is_unit(field: &[u8]) -> bool {
    const TYPES: [&str; 8] = ["id", "int", "integer", "long", "number", "numeric", "str", "string"];
    matches!(field, [b'(', .., b')'] | [b'[', .., b']'])
        || TYPES.contains(&plain(field).trim_end_matches(char::is_numeric))
}
