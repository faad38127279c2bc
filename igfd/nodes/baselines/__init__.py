"""The steps that only the baselines take."""
