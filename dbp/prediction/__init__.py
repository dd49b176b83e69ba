"""Scoring proteins with a model, and explaining the scores."""
