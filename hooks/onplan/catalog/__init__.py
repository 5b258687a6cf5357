"""Which tasks a tree has: its plans, indexed by subject, id and log cell."""
