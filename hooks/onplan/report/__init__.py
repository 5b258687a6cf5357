"""What the commands print. Nothing here starts a process."""
