"""Exploring a static maze: the second paper's explorers, replanning, and proofs."""
