"""What the exercise sheets use: their checks and the bake-off. None of it is public."""
