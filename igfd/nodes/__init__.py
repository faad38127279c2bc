"""The steps of the graph, each a few lines around a pure function."""
