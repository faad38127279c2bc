"""The graph's nodes. Each is a function from the state and the models to what changed."""
