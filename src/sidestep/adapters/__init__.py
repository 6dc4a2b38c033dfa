"""Driving the agents of other simulators. Importing an adapter does not import its simulator."""
