"""What the paper reports. Nothing that is simulated depends on these figures."""

EPISODES = 2000
COLLISION_REWARD = -10
DENSITIES = (10, 50, 100)

# Each is keyed by the agent and its prediction accuracy, and gives a figure for each density.
SUM_OF_REWARDS = {  # Table 1
    ("daql", 1.0): (-120, -620, -3610),
    ("daql", 0.8): (-260, -1480, -8430),
    ("daql", 0.5): (-400, -3120, -24690),
    ("daql", 0.0): (-490, -8020, -77690),
    ("q-learning", None): (-170, -9630, -97710),
}
PERCENT_OVER_SHORTEST = {  # mean steps, from the conclusion
    ("daql", 1.0): (0.083, 2.61, 7.37),
    ("q-learning", None): (3.30, 38.6, 62.5),
}
