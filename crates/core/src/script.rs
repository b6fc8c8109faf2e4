//! What shell scripts and their programs are known to do and say.

pub(crate) mod complaints;
