"""The truth, and sensing it. Nothing that decides a move may import this package."""
