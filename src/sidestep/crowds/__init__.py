"""Trips among recorded or simulated people: the truth, and what a robot is shown of it."""
