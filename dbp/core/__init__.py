"""Kernels, their weights and the SVM. Nothing here knows about proteins."""
