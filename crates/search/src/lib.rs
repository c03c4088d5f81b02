//! The wake phase of the dreamcoder program synthesizer
