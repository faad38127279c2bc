"""Decides which sentences are evidence: the index, the shortlist, information gain, links and the ranker."""
