"""Runs local weights. It imports with torch and transformers alone."""
