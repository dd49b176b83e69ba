"""The paper's experiments, recomputed from the bundled tables."""
