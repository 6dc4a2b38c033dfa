"""The vocabulary that every other package shares: cells, moves, maps, errors and kernels."""
