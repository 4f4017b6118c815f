//! Primitives that the Basis imports: `IntInf` and real conversions.
