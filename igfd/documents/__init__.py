"""Reads files as documents, and splits documents into blocks, sentences and words."""
