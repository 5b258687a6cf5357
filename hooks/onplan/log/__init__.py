"""The implementer log: its table, its versions in history, and which log a task writes to."""
