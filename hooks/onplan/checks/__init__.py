"""Whole jobs: each reads what it needs from git, hands it to the judge or the plan readers, and returns data."""
