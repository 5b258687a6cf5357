"""The guard rail for coding agents."""
