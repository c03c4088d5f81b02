//! The bundled puzzles.

use dreamcoder_language::TaskSets;

pub fn generate() -> TaskSets {
    TaskSets::default()
}
