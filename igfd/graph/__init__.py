"""State, settings and presets, and the wiring of each method."""
