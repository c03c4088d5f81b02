//! The native half of the `dreamcoder` Python package.
