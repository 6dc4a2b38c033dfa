"""A robot's trips across a floor."""
