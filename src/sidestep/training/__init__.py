"""Training the default avoider's value: `sidestep train`."""
