"""The jobs that judge commits. Each reads what it needs from git, hands it to the judge, and returns a report."""
