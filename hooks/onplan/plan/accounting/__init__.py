"""Accounts for all of a plan's text: each reader records what it used, and what is left over is listed as not held."""
