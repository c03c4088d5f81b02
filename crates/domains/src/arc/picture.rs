//! Tasks as pictures, for people and for the network.

use dreamcoder_language::{Example, Picture, Task};

pub fn paint(_task: &Task) -> Picture {
    Picture::default()
}

pub fn draw(_examples: &[Example]) -> Option<String> {
    None
}
