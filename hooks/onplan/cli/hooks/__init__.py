"""The hooks. Each takes its arguments and the value of --only, and returns its exit code."""
