"""Tasks in a repository: finding them, tying commits to them, and the log. Nothing here starts git or prints."""
