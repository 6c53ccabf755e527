//! Finds the passages that are likely to be closest in meaning, from the signs of their vectors alone.

use std::collections::BinaryHeap;

use rusqlite::{Connection, Result};

use crate::embed::Vector;
use crate::store::passages::Partition;
use crate::store::vectors::{self, BLOCK_BITS};

/// Each entry is the passage's place in the block, in two bytes, and then its signs.
fn pack(db: &Connection, model: i64, block: i64) -> Result<Vec<u8>> {
    let mut packed = Vec::new();
    for (passage, vector) in vectors::in_block(db, model, block)? {
        packed.extend(&(passage - (block << BLOCK_BITS)).to_le_bytes()[..2]);
        packed.extend(Vector::from_bytes(&vector).signs().to_bytes());
    }
    Ok(packed)
}

/// Packs a few of the blocks whose vectors have changed.
pub fn repack(db: &Connection, model: i64) -> Result<()> {
    let stale = vectors::stale_blocks(db, model)?;
    stale.into_iter().try_for_each(|block| vectors::set_block(db, model, block, &pack(db, model, block)?))
}

/// The likeliest first, and among equals the newest.
pub fn nearest(
    db: &Connection,
    model: i64,
    partitions: &[Partition],
    to: &Vector,
    limit: usize,
) -> Result<Vec<i64>> {
    let signs = to.signs();
    let width = 2 + signs.to_bytes().len();
    let (mut nearest, mut farthest) = (BinaryHeap::new(), u32::MAX);
    for partition in partitions {
        vectors::each_block(db, model, partition, |block, packed| {
            let fresh = if packed.is_none() { pack(db, model, block)? } else { Vec::new() };
            for entry in packed.unwrap_or(&fresh).chunks_exact(width) {
                let distance = signs.distance(&entry[2..]);
                if distance <= farthest {
                    let passage = block << BLOCK_BITS | i64::from(u16::from_le_bytes([entry[0], entry[1]]));
                    nearest.push((distance, -passage));
                    if nearest.len() > limit {
                        farthest = nearest.pop().map_or(farthest, |(distance, _)| distance);
                    }
                }
            }
            Ok(())
        })?;
    }
    Ok(nearest.into_sorted_vec().into_iter().map(|(_, passage)| -passage).collect())
}
