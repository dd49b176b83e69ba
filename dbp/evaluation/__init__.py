"""Judging a model: metrics, folds, searches and audits."""
