//! `dreamcoder fill`.
