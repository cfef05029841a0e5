//! The weight of a protobuf message, found without building it. Two bytes on the wire can take
//! a hundred in memory, so a limit on bytes alone does not bound a request.

/// For each type of message, its fields that hold messages: their numbers and their types' places.
pub type Schema = [Vec<(u64, usize)>];

/// A nested message takes about as much memory as this many plain values.
const MESSAGE_WEIGHT: usize = 10;
const DEEPEST: usize = 32;

/// Whether a message of the first type is sound in outline, and its values number at most `most`.
/// `None` if it is malformed.
pub fn fits(bytes: &[u8], schema: &Schema, mut most: usize) -> Option<bool> {
    spend(bytes, schema, 0, &mut most, DEEPEST)
}

fn spend(
    mut bytes: &[u8],
    schema: &Schema,
    kind: usize,
    left: &mut usize,
    depth: usize,
) -> Option<bool> {
    while !bytes.is_empty() {
        let tag = varint(&mut bytes)?;
        let length = match tag & 7 {
            0 => varint(&mut bytes).map(|_| 0)?,
            1 => 8,
            2 => usize::try_from(varint(&mut bytes)?).ok()?,
            5 => 4,
            _ => return None,
        };
        let content = bytes.split_off(..length)?;
        let nested = schema.get(kind)?.iter().find(|&&(number, _)| number << 3 | 2 == tag);
        let Some(rest) = left.checked_sub(nested.map_or(1, |_| MESSAGE_WEIGHT)) else {
            return Some(false);
        };
        *left = rest;
        if let Some(&(_, inner)) = nested
            && !spend(content, schema, inner, left, depth.checked_sub(1)?)?
        {
            return Some(false);
        }
    }
    Some(true)
}

fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let length = bytes.iter().take(10).position(|&byte| byte < 0x80)? + 1;
    let digits = bytes.split_off(..length)?;
    Some(digits.iter().rev().fold(0, |value, &byte| value << 7 | u64::from(byte & 0x7f)))
}
