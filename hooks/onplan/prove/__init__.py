"""Runs the team's own commands in a scratch clone: `onplan prove` its tests, and `onplan lint --run` its gate."""
