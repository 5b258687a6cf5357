"""Which paths a task may change: its file list, resolved against the paths of one tree."""
