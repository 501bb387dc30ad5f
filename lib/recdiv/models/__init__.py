"""Recommenders. Each scores a block of users against all items."""
