"""Wires the nodes into graphs."""
