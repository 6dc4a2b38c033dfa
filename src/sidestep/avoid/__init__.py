"""Choosing the move, from the cost to go and the forecast."""
