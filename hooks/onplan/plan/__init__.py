"""From a plan's bytes to its tasks. Nothing here knows a tree, a commit or the config."""
