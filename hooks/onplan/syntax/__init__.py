"""Other people's languages: Markdown, YAML, the shell and git's command line."""
