//! Arrays as byte strings. One number at a time would take longer to save than to train.
//!
//! They borrow their numbers when they are written, and own them when they were read.

use std::borrow::Cow;

use bytemuck::Pod;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;

const _: () = assert!(cfg!(target_endian = "little"), "saved arrays are little-endian");

pub struct Packed<'a, T: Pod>(Cow<'a, [T]>);

impl<'a, T: Pod> Packed<'a, T> {
    pub fn borrowed(numbers: &'a [T]) -> Self {
        Self(Cow::Borrowed(numbers))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn into_vec(self) -> Vec<T> {
        self.0.into_owned()
    }
}

impl<'a, T: Pod> From<Cow<'a, [T]>> for Packed<'a, T> {
    fn from(numbers: Cow<'a, [T]>) -> Self {
        Self(numbers)
    }
}

impl<T: Pod> FromIterator<T> for Packed<'_, T> {
    fn from_iter<I: IntoIterator<Item = T>>(numbers: I) -> Self {
        Self(numbers.into_iter().collect())
    }
}

impl<'a> Packed<'a, u64> {
    pub fn from_sizes(sizes: &'a [usize]) -> Self {
        match bytemuck::try_cast_slice(sizes) {
            Ok(numbers) if size_of::<usize>() == size_of::<u64>() => Self::borrowed(numbers),
            _ => sizes.iter().map(|&size| size as u64).collect(),
        }
    }

    /// `None` if one is too large for this machine.
    pub fn into_sizes(self) -> Option<Vec<usize>> {
        self.into_vec().into_iter().map(|number| number.try_into().ok()).collect()
    }
}

impl<T: Pod> Serialize for Packed<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytemuck::cast_slice(&self.0))
    }
}

impl<'de, T: Pod> Deserialize<'de> for Packed<'_, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = ByteBuf::deserialize(deserializer)?;
        if !bytes.len().is_multiple_of(size_of::<T>()) {
            return Err(D::Error::custom("an array has the wrong length"));
        }
        // Only wider numbers need a copy, for their alignment.
        let numbers = bytemuck::try_cast_vec(bytes.into_vec());
        Ok(Self(Cow::Owned(
            numbers.unwrap_or_else(|(_, bytes)| bytemuck::pod_collect_to_vec(&bytes)),
        )))
    }
}

/// Rows, columns, and the values row by row.
#[derive(Serialize, Deserialize)]
pub struct PackedMatrix<'a>(pub usize, pub usize, pub Packed<'a, f32>);
