"""Scores, with coverage and intervals."""
