//! The attributes of warpsmith.
