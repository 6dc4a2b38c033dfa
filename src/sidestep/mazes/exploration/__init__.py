"""Exploring a static maze: Distance-and-Frequency, replanning, and proofs."""
