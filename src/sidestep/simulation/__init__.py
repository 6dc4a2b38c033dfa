"""Trips: an agent in a world, step after step."""
