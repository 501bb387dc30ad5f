"""The papers' claims, each a test that a run evaluates to a verdict."""
