//! Input past a limit is refused, and is read once the limit is lifted.

use graphsieve_io::{Limits, ReadErrorKind, ReadOptions};

#[test]
fn each_limit_refuses_and_can_be_lifted() {
    let graphml =
        |inner: &str| format!("<graphml><graph>{inner}<node id='a'/></graph></graphml>\n");
    let nested = |open: &str, close: &str| open.repeat(20) + &close.repeat(20);
    let tight =
        Limits { declared_nodes: 100, line_bytes: 100_000, nesting: 10, ..Limits::default() };
    for text in [
        "p edge 1000 1\ne 1 2\n".to_string(),
        format!("a {}\n", "b".repeat(3_000_000)),
        graphml(&format!("<!--{}-->", "a remark\n".repeat(300_000))),
        graphml(&nested("<a>", "</a>")),
        format!("graph [ node [ id 1 ] {} ]\n", nested("a [ ", "] ")),
    ] {
        let read = |limits| ReadOptions::new().limits(limits).read_from(text.as_bytes(), "-");
        let start = &text[..20];
        assert_eq!(read(tight).unwrap_err().kind, ReadErrorKind::Limit, "{start}");
        assert!(read(Limits::default()).is_ok(), "{start}");
    }
}
