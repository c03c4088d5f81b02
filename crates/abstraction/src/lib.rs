//! Library learning for the dreamcoder program synthesizer
