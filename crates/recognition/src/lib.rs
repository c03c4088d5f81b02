//! The neural recognition model of the dreamcoder program synthesizer
