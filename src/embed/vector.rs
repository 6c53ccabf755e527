//! Vectors as they are stored and compared: a byte for each dimension, or only its sign.

/// Only its direction counts.
#[derive(Clone, Debug, PartialEq)]
pub struct Vector {
    values: Vec<i8>,
    length: f32,
}

impl Vector {
    #[expect(clippy::cast_possible_truncation, reason = "scaled to fit")]
    pub fn new(values: &[f32]) -> Self {
        let scale = 127.0 / values.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()));
        Self::quantized(values.iter().map(|&value| (value * scale + 0.5_f32.copysign(value)) as i8).collect())
    }

    fn quantized(values: Vec<i8>) -> Self {
        Self { length: dot(&values, &values).sqrt().max(1.0), values }
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self::quantized(bytes.iter().map(|byte| byte.cast_signed()).collect())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.values.iter().map(|value| value.cast_unsigned()).collect()
    }

    /// Its values at a length of one.
    pub fn unit(&self) -> impl Iterator<Item = f32> + '_ {
        let scale = self.length.recip();
        self.values.iter().map(move |&value| f32::from(value) * scale)
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        dot(&self.values, &other.values) / (self.length * other.length)
    }

    #[must_use]
    pub fn minus(&self, offset: &[f32]) -> Self {
        let offsets = offset.iter().chain(std::iter::repeat(&0.0));
        Self::new(&self.unit().zip(offsets).map(|(value, offset)| value - offset).collect::<Vec<_>>())
    }

    pub fn signs(&self) -> Signs {
        let word = |values: &[i8]| values.iter().fold(0, |bits, &value| bits << 1 | u64::from(value > 0));
        Signs(self.values.chunks(64).map(word).collect())
    }
}

#[expect(clippy::cast_precision_loss, reason = "the rounding of the values is far coarser")]
fn dot(one: &[i8], other: &[i8]) -> f32 {
    one.iter().zip(other).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum::<i32>() as f32
}

/// A bit for each dimension. The fewer differ between two vectors, the closer they are likely to be.
pub struct Signs(Vec<u64>);

impl Signs {
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    pub fn distance(&self, other: &[u8]) -> u32 {
        let words = other.as_chunks().0.iter().map(|bytes| u64::from_le_bytes(*bytes));
        self.0.iter().zip(words).map(|(a, b)| (a ^ b).count_ones()).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_vector_keeps_its_angles_and_signs() {
        let (one, other) = (Vector::new(&[3.0, 4.0, 0.0]), Vector::new(&[-0.4, 0.3, 0.5]));
        let stored = Vector::from_bytes(&one.to_bytes());
        assert!((stored.cosine(&one) - 1.0).abs() < 0.001 && stored.cosine(&other).abs() < 0.01);
        assert_eq!(stored.signs().distance(&other.signs().to_bytes()), 2);
        assert!(one.minus(&[0.6, 0.0, 0.0]).cosine(&Vector::new(&[0.0, 1.0, 0.0])) > 0.999);
        assert!(Vector::new(&[0.0; 3]).cosine(&one).abs() < f32::EPSILON);
    }
}
