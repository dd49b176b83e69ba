"""The lessons. Each has a TITLE, an IDEA and a `show` that draws it and returns a question with its answer."""
