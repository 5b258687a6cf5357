"""Reading plans and logs, and finding the task of a commit. Nothing here starts git or prints."""
