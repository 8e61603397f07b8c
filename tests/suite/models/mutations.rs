//! A model that was altered, and given a right checksum again, is refused or works.

use ciborium::Value;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::forgery::{body, open_and_use};
use super::format_1::{folder, saved_runs};
use super::{decoded, encoded, format_2};

const MUTATIONS_A_RUN: u64 = 30;

/// The number of values in a tree, itself included.
fn size(value: &mut Value) -> usize {
    1 + children(value).into_iter().map(size).sum::<usize>()
}

fn children(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Map(fields) => fields.iter_mut().map(|(_, field)| field).collect(),
        _ => Vec::new(),
    }
}

/// Alters one value in the tree. Large parts are chosen more often, but not in proportion.
fn mutate(value: &mut Value, random: &mut ChaCha8Rng) {
    let mut parts: Vec<_> = children(value).into_iter().map(|part| (size(part), part)).collect();
    if !parts.is_empty() && random.random_bool(0.93) {
        let indices = Vec::from_iter(0..parts.len());
        let chosen = *indices.choose_weighted(random, |&index| parts[index].0.isqrt()).unwrap();
        let (_, part) = parts.swap_remove(chosen);
        return mutate(part, random);
    }
    let numbers = [0.0, -1.0, 0.5, 1.0, 1e-40, 1e8, 3e38, 1e308, f64::INFINITY, f64::NAN];
    let number = *numbers.choose(random).unwrap();
    let whole = *[0, 1, 2, 3, 38, 1000, 1 << 31, u32::MAX.into(), u64::MAX].choose(random).unwrap();
    match value {
        Value::Integer(_) => *value = whole.into(),
        Value::Float(float) => *float = number,
        Value::Bool(truth) => *truth = !*truth,
        Value::Text(text) => {
            *text = ["", "é", "som", "fused", "bagc"].choose(random).unwrap().to_string()
        }
        Value::Array(items) if random.random() => drop(items.pop()),
        Value::Array(items) => items.extend(items.first().cloned()),
        Value::Bytes(bytes) if !bytes.is_empty() => {
            let patterns = [
                &number.to_le_bytes()[..],
                &(number as f32).to_le_bytes(),
                &(whole as u32).to_le_bytes(),
            ];
            let pattern = *patterns.choose(random).unwrap();
            let mut words: Vec<_> = bytes.chunks_exact_mut(pattern.len()).collect();
            let chosen = random.random_range(0..words.len().max(1));
            match random.random_range(0..6) {
                0 => bytes.truncate(chosen * pattern.len()),
                1 => words.iter_mut().for_each(|word| word.copy_from_slice(pattern)),
                _ => {
                    words.get_mut(chosen).into_iter().for_each(|word| word.copy_from_slice(pattern))
                }
            }
        }
        _ => *value = Value::Null,
    }
}

#[test]
fn a_mutated_model_never_panics() {
    let (mut opened, mut refused) = (0, 0);
    let in_format_1 = saved_runs().into_iter().map(|run| (folder(&run), run));
    let in_format_2 =
        format_2::RUNS.map(|run| (format_2::folder(run), format!("{run} in format 2")));
    for (number, (path, run)) in (0..).zip(in_format_1.chain(in_format_2)) {
        let file = std::fs::read(path.join("model.kithmap")).unwrap();
        for seed in (number << 32..).take(MUTATIONS_A_RUN as usize) {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            let mut model = decoded(&file);
            mutate(&mut model, &mut random);
            let mut bytes = body(&encoded(&file, &model)).to_vec();
            if seed % 10 == 0 {
                let index = random.random_range(0..bytes.len());
                bytes[index] = random.random();
            }
            match std::panic::catch_unwind(|| open_and_use(&bytes, &folder("input"))) {
                Ok(true) => opened += 1,
                Ok(false) => refused += 1,
                Err(_) => panic!("{run} with seed {seed}"),
            }
        }
    }
    assert!(opened > 50 && refused > 50, "{opened} opened, and {refused} were refused");
}
