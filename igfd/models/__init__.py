"""Loading and sharing weights, the local chat model, and sampling replies from any chat model."""
