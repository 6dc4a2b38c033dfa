"""The believed map, and the cost to go across it."""
