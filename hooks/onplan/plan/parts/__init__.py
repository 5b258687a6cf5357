"""Readers for the parts of a task that several dialects share."""
