"""Readers for what a task says in prose: its fields, commands, edits, numbers and content."""
