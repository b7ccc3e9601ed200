//! Labelled `.npz` files in, and tables and arrays out.

use std::io::{Cursor, Read, Write};

use graphsieve_graph::{Direction, Graph, Labels};
use graphsieve_rewire::*;
use ndarray::{Array0, Array1, Array2, array};
use ndarray_npy::{ReadNpyExt, WriteNpyExt};

fn npy(array: impl WriteNpyExt) -> Vec<u8> {
    let mut bytes = Vec::new();
    array.write_npy(&mut bytes).unwrap();
    bytes
}

/// A data set of three nodes, with one array replaced or, given no bytes, left out.
fn archive(replaced: &str, bytes: &[u8]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, usual) in [
        ("node_features", npy(array![[1f32, 2.0], [3.0, 4.0], [5.0, 6.0]])),
        ("node_labels", npy(array![0i64, 1, 1])),
        ("edges", npy(array![[0i64, 1], [1, 2], [2, 1]])),
        ("train_masks", npy(array![[true, false, false]])),
        ("val_masks", npy(array![[false, true, false]])),
        ("test_masks", npy(array![[false, false, true]])),
    ] {
        let bytes = if name == replaced { bytes } else { &usual };
        if !bytes.is_empty() {
            zip.start_file(format!("{name}.npy"), zip::write::SimpleFileOptions::default())
                .unwrap();
            zip.write_all(bytes).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

fn read(bytes: &[u8]) -> Result<LabelledGraph, RewireError> {
    LabelledGraph::read_from(Cursor::new(bytes))
}

#[test]
fn other_types_and_layouts_give_the_same_data() {
    let usual = read(&archive("", &[])).unwrap();
    assert_eq!(
        (usual.graph.edge_count(), usual.class_count(), usual.features[[2, 0]]),
        (2, 2, 5.0)
    );
    assert_eq!(usual.splits, [Split { train: vec![0], validation: vec![1], test: vec![2] }]);
    for (name, bytes) in [
        ("node_features", npy(array![[1f64, 3.0, 5.0], [2.0, 4.0, 6.0]].reversed_axes())),
        ("node_labels", npy(array![[0u8], [1], [1]])),
        ("edges", npy(array![[0i32, 1, 2], [1, 2, 1]])),
        ("train_masks", npy(array![1u8, 0, 0])),
        ("val_masks", npy(array![[false], [true], [false]])),
    ] {
        assert_eq!(read(&archive(name, &bytes)).unwrap(), usual);
    }
}

#[test]
fn minus_one_and_nan_mean_unlabelled() {
    for bytes in [npy(array![0i64, -1, 1]), npy(array![0.0, f32::NAN, 1.0])] {
        let data = read(&archive("node_labels", &bytes)).unwrap();
        assert_eq!((data.class_count(), data.classes), (2, vec![0, UNLABELLED, 1]));
    }
}

#[test]
fn homophily_is_that_of_the_labelled_part() {
    let graph = graphsieve_graph::generate::gnm(60, 300, 1).unwrap();
    let class = |node| if node < 40 { node % 3 } else { UNLABELLED };
    let classes: Vec<u32> = graph.nodes().map(class).collect();
    let part = graph.induced(&Vec::from_iter(0..40)).unwrap();
    let whole = Homophily::new(&graph, &classes).unwrap();
    assert_eq!(whole, Homophily::new(&part, &classes[..40]).unwrap());
    assert_eq!(whole.labelled_edges, part.edge_count());
    let none = Homophily::new(&graph, &[UNLABELLED; 60]).unwrap();
    assert!(none.edge.is_nan() && none.chance.is_nan() && none.adjusted.is_nan());
}

#[test]
fn the_direction_decides_which_rows_are_edges() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, archive("", &[])).unwrap();
    let edges = |direction| LabelledGraph::read_classes(&file, direction).unwrap().0.edge_count();
    assert_eq!([Direction::Either, Direction::Both].map(edges), [2, 1]);
}

#[test]
fn each_fault_names_its_array() {
    for (name, bytes, cause) in [
        ("edges", vec![], "is missing"),
        ("edges", npy(array![[0i64, 3]]), "unknown node 3"),
        ("edges", npy(array![[-1i64, 0]]), "unknown node -1"),
        ("edges", npy(array![[0i64, 1, 2]]), "shape [1, 3]"),
        ("edges", npy(Array2::<i64>::zeros((9000, 2)))[..200].to_vec(), "declares the shape"),
        ("edges", b"0 1\n1 2\n".to_vec(), "not a plain array"),
        ("node_labels", npy(array![0i64, 1]), "shape [2]"),
        ("node_labels", npy(array![0.0, 0.5, 1.0]), "class 0.5"),
        ("node_labels", npy(array![0i64, -2, 1]), "class -2"),
        ("node_features", npy(array![[1.0], [f32::NAN], [1.0]]), "row 1"),
        ("val_masks", npy(Array2::from_elem((2, 3), false)), "has 2 splits"),
        ("test_masks", npy(array![[true, false]]), "shape [1, 2]"),
        ("test_masks", npy(array![true, false, true]), "shares node 0"),
    ] {
        let error = read(&archive(name, &bytes)).unwrap_err().to_string();
        assert!(error.contains(name) && error.contains(cause), "{error}");
    }
}

#[test]
fn damage_gives_an_error_or_the_same_data() {
    let whole = archive("", &[]);
    let usual = read(&whole).unwrap();
    for at in 0..whole.len() {
        let mut changed = whole.clone();
        changed[at] ^= 0x41;
        for bytes in [&changed[..], &whole[..at]] {
            assert!(read(bytes).ok().is_none_or(|data| data == usual));
        }
    }
}

#[test]
fn outputs_keep_the_labels() {
    let rewired = rewire(&Graph::from_edges(3, [(0, 1)]).unwrap(), Rule::Mas);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.npz");
    let member = |name: &str| {
        let mut zip = zip::ZipArchive::new(std::fs::File::open(&path).unwrap()).unwrap();
        let mut bytes = Vec::new();
        zip.by_name(name).ok()?.read_to_end(&mut bytes).ok().map(|_| bytes)
    };
    let texts = Labels::from_texts(["a\tb", "#ë", "7"]);
    for (labels, ends, num_nodes) in
        [(&Labels::from_numbers(vec![2, 5, 9]), [2, 5], 10), (&texts, [0, 1], 3)]
    {
        rewired.to_arrays(labels).unwrap().save(&path).unwrap();
        let edge_index = Array2::<i64>::read_npy(&member("edge_index.npy").unwrap()[..]).unwrap();
        assert_eq!(edge_index, array![ends, [ends[1], ends[0]]]);
        assert_eq!(
            Array1::<f32>::read_npy(&member("edge_weight.npy").unwrap()[..]).unwrap(),
            array![5.0, 5.0]
        );
        assert_eq!(
            Array0::<i64>::read_npy(&member("num_nodes.npy").unwrap()[..]).unwrap().into_scalar(),
            num_nodes
        );
        assert_eq!(member("labels.npy").is_some(), *labels == texts);
    }
    let padded: Vec<u8> =
        "a\tb#ë\x007\0\0".chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
    assert!(member("labels.npy").unwrap().ends_with(&padded));

    let mut table = Vec::new();
    rewired.write_tsv(&mut table, &texts).unwrap();
    assert_eq!(table, "source\ttarget\tweight\n\"a\tb\"\t\"#ë\"\t5.0\n".as_bytes());

    table.clear();
    rewired.write_table(&mut table, &Labels::from_texts(["=1+1", "b", "c"]), b',').unwrap();
    assert_eq!(table, b"source,target,weight\n\" =1+1\",b,5.0\n");
}
