//! NumPy arrays. Nothing is unpickled, and no size in a header is trusted.

use std::io::{self, BufReader, Read};

use npyz::{DType, NpyFile, NpyHeader, Order, TypeChar};

use super::{MatrixShape, MatrixSink, damaged};
use crate::error::{Error, Result};
use crate::read::text::unreadable;

/// NumPy's own limit.
const MAX_HEADER_BYTES: usize = 10_000;
const MAX_ITEM_BYTES: usize = 1 << 16;

pub struct Array<R: Read> {
    file: NpyFile<BufReader<R>>,
    kind: TypeChar,
    item_bytes: usize,
}

impl<R: Read> Array<R> {
    pub fn open(source: R) -> Result<Self> {
        let mut source = BufReader::new(source);
        let header = read_header(&mut source)?;
        let plain = match header.dtype() {
            DType::Plain(plain) if !header.uses_pickled_array() => plain,
            _ => {
                let remedy =
                    "Save it as plain numbers or text, as with array.astype(float) or astype(str).";
                return Err(Error::input(
                    "the array holds Python objects, which are never unpickled",
                    remedy,
                ));
            }
        };
        let item_bytes = plain.num_bytes().filter(|bytes| (1..=MAX_ITEM_BYTES).contains(bytes));
        let item_bytes =
            item_bytes.ok_or_else(|| damaged("the array's items have an impossible size"))?;
        Ok(Self { file: NpyFile::with_header(header, source), kind: plain.type_char(), item_bytes })
    }

    /// Gives each number to `take`, in the file's order.
    pub fn for_each(self, mut take: impl FnMut(f64) -> Result<()>) -> Result<()> {
        macro_rules! each {
            ($type:ty $(as $via:ty)?) => {{
                let mut values = self.file.data::<$type>().map_err(|cause| damaged(cause.to_string()))?;
                values.try_for_each(|value| take(value.map_err(unreadable)? $(as $via)? as f64))
            }};
        }
        match (self.kind, self.item_bytes) {
            (TypeChar::Bool, 1) => each!(bool as u8),
            (TypeChar::Int, 1) => each!(i8),
            (TypeChar::Int, 2) => each!(i16),
            (TypeChar::Int, 4) => each!(i32),
            (TypeChar::Int, 8) => each!(i64),
            (TypeChar::Uint, 1) => each!(u8),
            (TypeChar::Uint, 2) => each!(u16),
            (TypeChar::Uint, 4) => each!(u32),
            (TypeChar::Uint, 8) => each!(u64),
            (TypeChar::Float, 2) => {
                let mut values =
                    self.file.data::<half::f16>().map_err(|cause| damaged(cause.to_string()))?;
                values.try_for_each(|value| take(value.map_err(unreadable)?.into()))
            }
            (TypeChar::Float, 4) => each!(f32),
            (TypeChar::Float, 8) => each!(f64),
            _ => Err(Error::input(
                format!("arrays of the type {} are not read", self.file.dtype().descr()),
                "Save it as booleans, integers or floats.",
            )),
        }
    }

    pub fn indices(self) -> Result<Vec<u64>> {
        let mut indices = Vec::new();
        self.for_each(|value| {
            let is_index = value >= 0.0 && value.fract() == 0.0;
            is_index
                .then(|| indices.push(value as u64))
                .ok_or_else(|| damaged(format!("{value} is no index")))
        })?;
        Ok(indices)
    }

    /// Texts, or numbers as text.
    pub fn texts(self) -> Result<Vec<String>> {
        fn all<T: npyz::Deserialize + ToString>(file: NpyFile<impl Read>) -> Result<Vec<String>> {
            let values = file.data::<T>().map_err(|cause| damaged(cause.to_string()))?;
            values.map(|value| Ok(value.map_err(unreadable)?.to_string())).collect()
        }
        match (self.kind, self.item_bytes) {
            (TypeChar::UnicodeStr | TypeChar::ByteStr, _) => all::<String>(self.file),
            // These can be too large for a float.
            (TypeChar::Int, 8) => all::<i64>(self.file),
            (TypeChar::Uint, 8) => all::<u64>(self.file),
            _ => {
                let mut texts = Vec::new();
                self.for_each(|value| {
                    texts.push(value.to_string());
                    Ok(())
                })?;
                Ok(texts)
            }
        }
    }

    pub fn dense_into(self, sink: &mut MatrixSink<'_>) -> Result<()> {
        let &[rows, columns] = self.file.shape() else {
            let problem = format!("the array has {} dimensions, not 2", self.file.shape().len());
            return Err(Error::input(problem, "Save a matrix with one row for each node."));
        };
        sink.start(MatrixShape { rows, columns, first_number: 0 })?;
        let (by_rows, mut at) = (self.file.order() == Order::C, 0);
        self.for_each(|value| {
            let (row, column) =
                if by_rows { (at / columns, at % columns) } else { (at % rows, at / rows) };
            at += 1;
            sink.entry(row, column, value)
        })
    }
}

/// The library would allocate whatever length a header declares, recurse as deep as it nests,
/// and multiply its sizes unchecked.
fn read_header(source: &mut impl Read) -> Result<NpyHeader> {
    let mut bytes = vec![0; 12];
    source.read_exact(&mut bytes).map_err(unreadable)?;
    let length = match bytes[6] {
        1 => 10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]])),
        _ => 12 + u32::from_le_bytes([bytes[8], bytes[9], bytes[10], bytes[11]]) as usize,
    };
    if !(12..=MAX_HEADER_BYTES).contains(&length) {
        return Err(damaged("the array's header has an impossible length"));
    }
    bytes.resize(length, 0);
    source.read_exact(&mut bytes[12..]).map_err(unreadable)?;
    let text = &bytes[10..];
    let numbers = text.split(|byte| !byte.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let product: f64 = numbers
        .map(|digits| str::from_utf8(digits).map_or(0.0, |d| d.parse().unwrap_or(0.0)) + 1.0)
        .product();
    let brackets = text.iter().filter(|byte| b"([{".contains(byte)).count();
    if brackets > 4
        || product > 1e18
        || text.iter().any(|byte| b"+-".contains(byte))
        || text.windows(2).any(|pair| pair == b"0x")
    {
        let remedy = "Save a plain array of numbers or text, without named fields.";
        return Err(Error::input(
            "the array's header is nested, or declares an impossible size",
            remedy,
        ));
    }
    NpyHeader::from_reader(io::Cursor::new(&bytes))
        .map_err(|_| damaged("the array's header cannot be read"))
}
