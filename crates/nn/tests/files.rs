//! Model files: what is refused, and why.

use graphsieve_graph::save::Refusal;
use graphsieve_nn::candle::Device;
use graphsieve_nn::*;

const KIND: &str = "a test model";

fn sample() -> Result<ModelFile<(f64, String)>> {
    let mut parameters = Parameters::seeded(1, &Device::Cpu);
    Linear::new(&mut parameters, "layer", 3, 2)?;
    Ok(ModelFile { config: (0.1 + 0.2, "relu".into()), tensors: parameters.snapshot()? })
}

fn refusal(bytes: &[u8], kind: &str) -> Refusal {
    match ModelFile::<(f64, String)>::from_bytes(bytes, kind) {
        Err(ModelError::Refused(refusal)) => refusal,
        other => panic!("not refused: {other:?}"),
    }
}

#[test]
fn a_file_round_trips_and_rebuilds_only_its_own_model() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("model.safetensors");
    sample()?.save(&path, KIND)?;
    let loaded = ModelFile::<(f64, String)>::load(&path, KIND)?;
    assert_eq!(loaded.to_bytes(KIND)?, sample()?.to_bytes(KIND)?);
    let parameters = || Parameters::saved(loaded.tensors.clone(), &Device::Cpu);
    assert!(Linear::new(&mut parameters(), "layer", 3, 2).is_ok());
    assert!(Linear::new(&mut parameters(), "layer", 2, 3).is_err());
    assert!(Linear::new(&mut parameters(), "other", 3, 2).is_err());
    Ok(())
}

#[test]
fn every_truncation_and_every_flipped_bit_is_refused() -> Result<()> {
    let bytes = sample()?.to_bytes(KIND)?;
    for length in 0..bytes.len() {
        assert!(matches!(refusal(&bytes[..length], KIND), Refusal::Damaged(_)));
    }
    for bit in 0..8 * bytes.len() {
        let mut altered = bytes.clone();
        altered[bit / 8] ^= 1 << (bit % 8);
        // The last digit of a number can change without changing the number.
        match ModelFile::<(f64, String)>::from_bytes(&altered, KIND) {
            Ok(same) => assert_eq!(same.to_bytes(KIND)?, bytes),
            Err(error) => assert!(matches!(error, ModelError::Refused(_)), "{error}"),
        }
    }
    Ok(())
}

#[test]
fn other_kinds_and_newer_versions_are_named() -> Result<()> {
    let mut bytes = sample()?.to_bytes(KIND)?;
    let message = refusal(&bytes, "a scorer").to_string();
    assert_eq!(message, "expected a scorer, but the file is a test model");
    assert!(matches!(refusal(b"p edge 3 2\ne 1 2\n", KIND), Refusal::WrongKind { .. }));
    let key = br#"version\":1"#;
    let at = bytes.windows(key.len()).position(|window| window == key).unwrap();
    bytes[at + key.len() - 1] = b'2';
    assert_eq!(refusal(&bytes, KIND), Refusal::Newer { found: 2, supported: 1 });
    Ok(())
}
