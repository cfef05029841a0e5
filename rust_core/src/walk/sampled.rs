//! The walk of `shared.rs` by sampling, at a cost that follows the samples and not the corpus.
//!
//! Rank moves a step at a time. An entity sends its rank through as many of its groups as that rank
//! is worth, evenly spaced in its list. So the first steps, which matter most, are exact.

use super::rounding::Rounding;
use crate::sparse::SparseMap;
use crate::{Deadline, Error, Labelled, Result, Sparse, SparseBuf};

/// With fewer, the sizes of an entity's groups would be too little known to weigh them.
const LEAST_GROUPS: usize = 3;
/// Rank that has not restarted yet stays where it is, once it is this small a share.
const REMAINDER: f64 = 0.06;

/// `samples` is the number of groups read in the first step. Later steps read fewer.
pub fn sampled_group_walk(
    groups_of: Labelled,
    members_of: Labelled,
    damping: f64,
    restart: Sparse,
    samples: usize,
    deadline: Deadline,
) -> Result<SparseBuf> {
    if !(0.0..1.0).contains(&damping) {
        return Err(Error::Invalid("the damping must be from 0 to under 1"));
    }
    let size = groups_of.matrix.rows.end();
    let (mut ranks, mut next) = (SparseMap::<f64>::new(size), SparseMap::<f64>::new(size));
    let mut moving: SparseBuf = restart.iter().collect();
    let (mut share, mut rounding) = (1.0, Rounding::default());
    while share > REMAINDER {
        deadline.check()?;
        // Later steps are smoother, so a sample may stand for more of their rank.
        let quantum = share.powf(-0.25) / samples as f64;
        let mut senders = SparseBuf::default();
        for (entity, mass) in moving.as_sparse().iter() {
            *ranks.entry(entity)? += (1.0 - damping) * mass;
            // Small ranks take turns to send a whole quantum.
            let turns = mass / (quantum * LEAST_GROUPS as f64);
            if turns >= 1.0 || rounding.whole(turns as f32) > 0 {
                senders.indices.push(entity);
                senders.values.push(mass.max(quantum * LEAST_GROUPS as f64));
            }
        }
        let (mut groups, mut counts) = (Vec::<u32>::new(), Vec::new());
        for (row, mass) in groups_of.rows(&senders.indices)?.into_iter().zip(&senders.values) {
            let count = row.len().min((mass / quantum).round() as usize);
            groups.extend(rounding.choose(row, count));
            counts.push(groups.len());
        }
        let (rows, mut first) = (members_of.rows(&groups)?, 0);
        for ((entity, mass), end) in senders.as_sparse().iter().zip(counts) {
            let rows = &rows[std::mem::replace(&mut first, end)..end];
            let strength: usize = rows.iter().map(|row| row.len().saturating_sub(1)).sum();
            if strength > 0 {
                let each = damping * mass / strength as f64;
                rows.iter().try_for_each(|&row| next.add_to_row(row, each))?;
                *next.entry(entity)? -= each * rows.len() as f64;
            }
        }
        moving = next.iter().filter(|&(_, mass)| mass > 1e-15).collect();
        next.clear();
        share *= damping;
    }
    for (entity, mass) in moving.as_sparse().iter() {
        *ranks.entry(entity)? += mass;
    }
    Ok(ranks.into_sparse())
}
