"""The cost to go across a believed map."""
