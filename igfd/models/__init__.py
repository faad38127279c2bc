"""Local and hosted readers, embeddings, and the cache of their outputs."""
