//! Saving, opening and refusing distance indexes.

use graphsieve_exact::landmark::*;
use graphsieve_graph::save::{Checksum, Refusal};
use graphsieve_graph::{Graph, Labels};
use ndarray::Array2;

const SINGLE: &[u8] = include_bytes!("fixtures/landmarks-v1.index");
const SETS: &[u8] = include_bytes!("fixtures/landmark-sets-v1.index");

/// The fixtures' graph: a pentagon with a tail, and a separate edge.
fn fixture_graph() -> (Graph, Labels) {
    let edges = [(0, 1), (1, 2), (2, 3), (3, 4), (4, 0), (4, 5), (6, 7)];
    let labels = Labels::from_texts(["a", "b", "c", "d", "e", "zoë", "x", "y"]);
    (Graph::from_edges(8, edges).unwrap(), labels)
}

fn refusal(bytes: &[u8]) -> Refusal {
    match LandmarkIndex::read_from(bytes) {
        Err(LandmarkError::Refused(refusal)) => refusal,
        other => panic!("not refused: {other:?}"),
    }
}

#[test]
fn version_1_still_opens() {
    for bytes in [SINGLE, SETS] {
        let index = LandmarkIndex::read_from(bytes).unwrap();
        let mut exact = index.exact(&fixture_graph().0).unwrap();
        for (u, v, truth) in [("b", "zoë", Some(3)), ("x", "y", Some(1)), ("a", "x", None)] {
            let (u, v) = (index.node(u).unwrap(), index.node(v).unwrap());
            let bounds = index.bounds(u, v).unwrap();
            assert!(bounds.map(|b| b.lower) <= truth && truth <= bounds.map(|b| b.upper));
            assert_eq!(exact.distance(u, v).unwrap(), truth);
        }
        assert_eq!(
            index.node("q").unwrap_err().to_string(),
            "the index has no node labelled \"q\""
        );
    }
    let embedding = LandmarkIndex::read_from(SINGLE).unwrap().embedding();
    assert_eq!(embedding.column(0).to_vec(), [1, 2, 2, 1, 0, 1, 0, 1]);
}

#[test]
fn any_cut_or_changed_byte_is_damage() {
    for bytes in [SINGLE, SETS] {
        for at in 0..bytes.len() {
            let mut changed = bytes.to_vec();
            changed[at] ^= 0x24;
            assert!(matches!(refusal(&changed), Refusal::Damaged(_)));
            assert!(matches!(refusal(&bytes[..at]), Refusal::Damaged(_)));
        }
        assert!(matches!(refusal(&[bytes, b"\n"].concat()), Refusal::Damaged(_)));
    }
}

#[test]
fn a_full_disk_behind_a_buffer_is_an_error() {
    let mut disk = [0; 10];
    let buffered = std::io::BufWriter::new(&mut disk[..]);
    let outcome = LandmarkIndex::read_from(SINGLE).unwrap().write_to(buffered);
    assert!(matches!(outcome, Err(LandmarkError::Io(_))));
}

#[test]
fn newer_and_foreign_files_are_told_apart() {
    let mut newer = b"GSLANDMK\x02\0\0\0".to_vec();
    let mut checksum = Checksum::new();
    checksum.update(&newer);
    newer.extend(checksum.finalize().to_le_bytes());
    assert_eq!(refusal(&newer), Refusal::Newer { found: 2, supported: 1 });
    assert!(matches!(refusal(b"1 2\n2 3\n"), Refusal::WrongKind { .. }));
}

#[test]
fn another_graph_is_refused_but_another_order_is_not() {
    let (index, (graph, labels)) = (LandmarkIndex::read_from(SINGLE).unwrap(), fixture_graph());
    let mirrored = Graph::from_edges(8, graph.edges().map(|(u, v)| (7 - u, 7 - v))).unwrap();
    let smaller = Graph::from_edges(8, graph.edges().skip(1)).unwrap();
    let numbers = Labels::consecutive(0, 8);
    for (graph, labels) in [(&mirrored, &labels), (&smaller, &labels), (&graph, &numbers)] {
        assert!(matches!(index.exact_labelled(graph, labels), Err(LandmarkError::OtherGraph(_))));
    }
    let reversed = Labels::from_texts((0..8).rev().map(|v| labels.get(v).to_string()));
    assert_eq!(
        index.exact_labelled(&mirrored, &reversed).unwrap().distance(1, 5).unwrap(),
        Some(3)
    );
}

#[test]
fn saving_replaces_the_file_without_writing_into_the_old_one() {
    let folder = tempfile::tempdir().unwrap();
    let [path, old, npy] = ["index", "old", "x.npy"].map(|name| folder.path().join(name));
    std::fs::write(&path, SETS).unwrap();
    std::fs::hard_link(&path, &old).unwrap();
    let (graph, labels) = fixture_graph();
    let index = IndexBuilder::new(&graph).labels(&labels).build().unwrap();
    index.save(&path).unwrap();
    assert_eq!(std::fs::read(old).unwrap(), SETS);
    let opened = LandmarkIndex::open(&path).unwrap();
    assert_eq!((opened.labels(), opened.embedding()), (&labels, index.embedding()));

    index.save_embedding(&npy).unwrap();
    let embedding: Array2<i32> = ndarray_npy::read_npy(npy).unwrap();
    assert_eq!(embedding.mapv(|distance| distance as u32), index.embedding());
}
