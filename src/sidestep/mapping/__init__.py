"""What an agent believes of the map."""
