"""The default avoider: Double-Action Q-learning with a vector for each mover and its move."""
