//! The commands `image`, `estimate` and `train cnn`.

#![cfg(feature = "learn")]

mod common;

use common::{answer, assert_refused};
use tempfile::TempDir;

fn folder_with_graphs() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let cycle = |n: usize| (0..n).map(|v| format!("{v} {}\n", (v + 1) % n)).collect::<String>();
    std::fs::create_dir(folder.path().join("cycles")).unwrap();
    for n in 3..30 {
        std::fs::write(folder.path().join(format!("cycles/{n}.txt")), cycle(n)).unwrap();
    }
    std::fs::write(folder.path().join("large.txt"), cycle(300)).unwrap();
    folder
}

#[test]
fn image_writes_a_png_and_spares_other_files() {
    let folder = folder_with_graphs();
    let here = folder.path();
    assert_eq!(answer(here, "image large.txt -o map.png --size 20 --order core")["size"], 20);
    assert!(std::fs::read(here.join("map.png")).unwrap().starts_with(b"\x89PNG"));
    assert_refused(here, "image large.txt -o large.txt", "does not end in .png");
    assert_refused(here, "image large.txt -o map.png --size 0", "size must be");
    std::fs::write(here.join("edges"), "a b\n").unwrap();
    assert_refused(here, "image edges -o edges", "is the input");
}

#[test]
fn estimate_answers_within_its_range_only() {
    let folder = folder_with_graphs();
    let guess = answer(folder.path(), "estimate cycles/21.txt");
    assert_eq!([&guess["estimate"], &guess["lower_bound"], &guess["interval"][0]], [10; 3]);
    assert!((guess["raw_estimate"].as_f64().unwrap() - 10.0).abs() < 1.5);
    assert_refused(folder.path(), "estimate large.txt", "stable --time-limit");
    assert_refused(folder.path(), "estimate cycles/5.txt --model large.txt", "not a safetensors");
}

#[test]
fn a_model_trained_on_a_folder_estimates() {
    let folder = folder_with_graphs();
    let here = folder.path();
    let report = answer(here, "train cnn cycles --epochs 2 --checkpoint run -o model");
    assert_eq!([&report["graphs"], &report["proven_labels"]], [27; 2]);
    assert_eq!(report["epochs"][1]["number"], 2);
    assert_eq!(answer(here, "estimate cycles/8.txt --model model")["lower_bound"], 4);
    assert_refused(here, "estimate large.txt --model model", "3 to 29 nodes");
    assert_refused(here, "estimate cycles/8.txt --model run", "a training checkpoint");
    assert_refused(here, "train cnn cycles --seed 1 --checkpoint run -o model", "cannot resume");
    assert_refused(here, "train cnn cycles -o cycles/5.txt", "is the input");
    assert_refused(here, "train cnn -o new --checkpoint ./new", "two outputs");
    assert_refused(here, "train cnn -o missing/model", "existing folder");
}

#[cfg(unix)]
#[test]
fn a_folder_that_links_to_itself_is_refused() {
    let folder = folder_with_graphs();
    for name in ["cycles/again", "cycles/once-more"] {
        std::os::unix::fs::symlink(".", folder.path().join(name)).unwrap();
    }
    assert_refused(folder.path(), "train cnn cycles -o model", "loop");
}
