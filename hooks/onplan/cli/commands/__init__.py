"""The commands, one module each. A module has `configure(parser)` and `run(args)`, which returns the exit code."""
