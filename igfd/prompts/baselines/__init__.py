"""The prompts that only the baselines use."""
