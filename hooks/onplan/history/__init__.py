"""What commits did: the kind and tasks of each, and from that the state of each task. Nothing here starts git."""
