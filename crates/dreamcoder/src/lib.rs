//! A program synthesizer that learns its own language
