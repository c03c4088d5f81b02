//! The wake/sleep loop of the dreamcoder program synthesizer
