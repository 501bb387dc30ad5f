"""Ratings, and the files they come from."""
