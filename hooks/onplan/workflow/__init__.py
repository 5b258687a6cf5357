"""Daily work around the checks: lint, status, the gate, audits and review packets."""
