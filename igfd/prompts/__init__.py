"""Every prompt, each beside the parser of its reply."""
