"""Embedding sets: their files and their vocabularies."""
