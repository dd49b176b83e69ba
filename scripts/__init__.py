"""Scripts that rebuild assets/ from the public data sets."""
