"""Hook installation, CI providers and coding agents."""
