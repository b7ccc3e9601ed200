//! Writers against readers, and readers against damage.

use std::collections::BTreeSet;
use std::io::Write;

use graphsieve_graph::{Graph, Labels, generate};
use graphsieve_io::nauty::{self, LineBlock};
use graphsieve_io::{Format, GraphFile, Graphs, Limits, NodeWeights, ReadOptions, Writer};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const WRITTEN: [Format; 7] = [
    Format::EdgeList,
    Format::Dimacs,
    Format::Pace,
    Format::Metis,
    Format::MatrixMarket,
    Format::Graph6,
    Format::Sparse6,
];

const OTHER_SAMPLES: [&[u8]; 7] = [
    b"Title\n\nsource;target;w\n\"a;b\";c;1\nc;d;2\n",
    b"% bip\n% 3 2 2\n1 1\n1 2\n2 2\n",
    b"*Vertices 3\n1 \"a b\"\n2 c\n3 d\n*Arcs\n1 2\n*Edgeslist\n2 1 3\n*Matrix\n0 1 0\n0 0 0\n1 0 0\n",
    b"graph [ node [ id 1 label \"a\" ] node [ id 2 x [ y 1 ] ] edge [ source 1 target 2 ] ]",
    b"<graphml><graph><node id='a'/><node id='b'/><edge source='a' target='b'/></graph></graphml>",
    b"11\np edge 3 2\n\x00\x80\x40",
    b">>sparse6<<:D\n;oN\n;o^\n",
];

fn graphs(most_nodes: usize) -> impl Strategy<Value = Graph> {
    (1..=most_nodes, 0.0..1.0f64, any::<u64>())
        .prop_map(|(nodes, root, seed)| generate::gnp(nodes, root * root, seed).unwrap())
}

fn written(writer: Writer<'_>, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    writer.write_to(&mut bytes, format).unwrap();
    bytes
}

fn read(bytes: &[u8]) -> GraphFile {
    ReadOptions::new().read_from(bytes, "-").unwrap()
}

fn named_edges(graph: &Graph, labels: &Labels) -> BTreeSet<BTreeSet<String>> {
    graph.edges().map(|(u, v)| [u, v].map(|end| labels.get(end).to_string()).into()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_format_keeps_the_graph(graph in prop_oneof![graphs(9), graphs(70)]) {
        for format in WRITTEN {
            let bytes = written(Writer::new(&graph), format);
            let name = if format == Format::Metis { "a.graph" } else { "-" };
            let file = ReadOptions::new().read_from(&bytes[..], name).unwrap();
            prop_assert_eq!((&file.graph, file.format), (&graph, format));
            prop_assert_eq!(file.cleaning.repeats_merged, 0);
            prop_assert!(format == Format::EdgeList || file.cleaning.loops_dropped == 0);
        }
    }

    #[test]
    fn small_rows_match_the_graph(graph in prop_oneof![graphs(17), graphs(66)]) {
        for format in [Format::Graph6, Format::Sparse6] {
            let (line, mut rows) = (written(Writer::new(&graph), format), [u64::MAX; 64]);
            let nodes = nauty::decode_small(line.trim_ascii(), &mut rows).unwrap();
            prop_assert_eq!(nodes, Some(graph.node_count()).filter(|&nodes| nodes <= 64));
            for (u, &row) in rows[..nodes.unwrap_or(0)].iter().enumerate() {
                let expected: u64 = graph.neighbors(u as u32).iter().map(|v| 1 << v).sum();
                prop_assert_eq!(row, expected);
            }
        }
    }

    #[test]
    fn labels_and_weights_survive(
        texts in prop::collection::btree_set("[a-z#%\"é][a-z ,;\t\n\"]{0,5}[a-z\"]", 1..12),
        seed: u64,
    ) {
        let graph = generate::gnp(texts.len(), 0.3, seed).unwrap();
        let labels = Labels::from_texts(&texts);
        let file = read(&written(Writer::new(&graph).labels(&labels), Format::EdgeList));
        prop_assert_eq!(file.graph.node_count(), texts.len());
        prop_assert_eq!(named_edges(&file.graph, &file.labels), named_edges(&graph, &labels));

        let integers = NodeWeights::Integer(vec![seed; texts.len()]);
        for weights in [integers, NodeWeights::Real(vec![seed as f64 / 7.0; texts.len()])] {
            for format in [Format::Dimacs, Format::Metis] {
                let bytes = written(Writer::new(&graph).weights(&weights), format);
                let file = ReadOptions::new().format(format).read_from(&bytes[..], "-").unwrap();
                prop_assert_eq!(file.weights.as_ref(), Some(&weights));
            }
        }
    }

    #[test]
    fn damage_never_panics(
        graph in graphs(9),
        edits in prop::collection::vec((any::<usize>(), any::<u8>(), 0..4), 1..4),
    ) {
        let samples = WRITTEN.map(|format| written(Writer::new(&graph), format));
        for mut bytes in samples.into_iter().chain(OTHER_SAMPLES.map(Vec::from)) {
            for &(place, byte, kind) in &edits {
                let at = place % (bytes.len() + 1);
                match kind {
                    0 => bytes.truncate(at),
                    1 => bytes.insert(at, byte),
                    2 => bytes.insert(at, b"0919 \n\r\t,\"%#~;-*"[usize::from(byte) % 16]),
                    _ => drop(bytes.drain(at..(at + 1).min(bytes.len()))),
                }
            }
            let options = ReadOptions::new().limits(Limits { declared_nodes: 999, ..Limits::default() });
            for options in Format::ALL.map(|f| options.clone().format(f)).into_iter().chain([options]) {
                match options.read_from(&bytes[..], "name") {
                    Ok(file) => prop_assert_eq!(file.labels.len(), file.graph.node_count()),
                    Err(error) => prop_assert!(error.to_string().starts_with("name")),
                }
            }
        }
    }
}

#[test]
fn large_files_give_one_graph_and_one_error_at_any_thread_count_and_line_end() {
    let graph = generate::gnm(30_000, 120_000, 1).unwrap();
    for (threads, line_end) in [(1, "\r\n"), (2, "\r"), (16, "\n")] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        for format in &WRITTEN[..5] {
            let text = String::from_utf8(written(Writer::new(&graph), *format)).unwrap();
            let bytes = text.replace('\n', line_end).into_bytes();
            assert!(pool.install(|| read(&bytes)).graph == graph, "{format}");

            let mut lines: Vec<&str> = text.lines().collect();
            (lines[20_000], lines[29_000]) = ("?", "?");
            let bytes = lines.join(line_end).into_bytes();
            let outcome = pool.install(|| ReadOptions::new().read_from(&bytes[..], "-"));
            assert_eq!(outcome.unwrap_err().line, Some(20_001), "{format}");
        }
    }
}

#[test]
fn gzip_members_are_joined_and_a_cut_is_an_error() {
    let gzip = |text: &[u8]| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(text).unwrap();
        encoder.finish().unwrap()
    };
    let first = gzip(b"1 2\n2 ");
    let bytes = [&first[..], &gzip(b"3\n")].concat();
    assert_eq!(read(&bytes).graph.edge_count(), 2);
    for cut in 0..bytes.len() {
        assert!(ReadOptions::new().read_from(&bytes[..cut], "-").is_err(), "cut at {cut}");
    }
}

#[test]
fn blocks_number_their_lines_and_spell_out_incremental_ones() {
    let text = format!(":D\n{}\n;!\n", ";oN\n".repeat(100_001));
    let graphs = ReadOptions::new().open_from(text.as_bytes(), "-").unwrap();
    let Graphs::Stream(mut stream) = graphs else { panic!("not a stream") };
    let (mut block, mut rows, mut count) = (LineBlock::default(), [0; 64], 0);
    let error = loop {
        match stream.next_block(&mut block) {
            Ok(more) => assert!(more),
            Err(error) => break error,
        }
        for (number, line) in block.lines() {
            assert_eq!(nauty::decode_small(line, &mut rows), Ok(Some(5)));
            assert_eq!((number, rows[4]), (count + 1, count % 2));
            count += 1;
        }
    };
    assert_eq!((count, error.line), (100_002, Some(100_004)));
}

#[test]
fn files_follow_their_extension_and_a_refusal_keeps_the_old_one() {
    let folder = tempfile::tempdir().unwrap();
    let graph = Graph::from_edges(4, [(0, 2)]).unwrap();
    for name in ["a.csv", "a.TSV.gz", "a.clq", "a.mtx.gz", "a.s6"] {
        let path = folder.path().join(name);
        Writer::new(&graph).write(&path).unwrap();
        assert!(Writer::new(&graph).format(Format::Gml).write(&path).is_err());
        assert_eq!(graphsieve_io::read(&path).unwrap().graph, graph);
    }
}

#[test]
fn a_spreadsheet_gets_no_formula_and_the_labels_come_back() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.csv");
    let graph = Graph::from_edges(6, [(0, 1), (2, 3), (4, 5)]).unwrap();
    let labels = Labels::from_texts(["=1+1", "@SUM(A1)", "@ada", "-5", "-1-1", "+A1"]);
    Writer::new(&graph).labels(&labels).write(&path).unwrap();
    let text = std::fs::read_to_string(&path).unwrap();
    assert_eq!(text, "source,target\n\" =1+1\",\" @SUM(A1)\"\n\"@ada\",-5\n\" -1-1\",\" +A1\"\n");
    assert_eq!(graphsieve_io::read(&path).unwrap().labels, labels);
}

#[test]
fn long_documents_keep_their_graph_and_their_line_numbers_with_any_ids() {
    let graph = generate::gnm(3000, 12_000, 1).unwrap();
    let namings: [fn(u32) -> String; 3] = [
        |node| format!("n{node}"),
        |node| if node < 1000 { node } else { node * 7 }.to_string(),
        |node| format!("a rather long name, {}", node ^ 1),
    ];
    for (id, is_gml) in namings.into_iter().flat_map(|id| [(id, true), (id, false)]) {
        let node = |u| match is_gml {
            true => format!("node [ id \"{}\" note \"two\nlines\" ]\n", id(u)),
            false => format!("<node\nid='{}'/>\n", id(u)),
        };
        let edge = |(u, v)| match is_gml {
            true => format!("edge [ source \"{}\" target \"{}\" ]\n", id(u), id(v)),
            false => format!("<edge source='{}' target='{}'/>\n", id(u), id(v)),
        };
        let (open, close) =
            if is_gml { ("graph [\n", "]") } else { ("<graphml><graph>\n", "</graph></graphml>") };
        let nodes: String = graph.nodes().map(node).collect();
        let edges: String = graph.edges().map(edge).collect();
        let expected = named_edges(&graph, &Labels::from_texts(graph.nodes().map(id)));
        for body in [[&nodes, &edges], [&edges, &nodes]] {
            let file = read([open, body[0], body[1], close].concat().as_bytes());
            assert_eq!(file.graph.node_count(), 3000);
            assert!(named_edges(&file.graph, &file.labels) == expected);
        }
        let stray = [open, &nodes, &edges, &edge((0, 5000)), &edges, close].concat();
        let error = ReadOptions::new().read_from(stray.as_bytes(), "-").unwrap_err();
        assert_eq!(error.line, Some(1 + 6000 + 12_000 + 1), "{error}");
    }
}
