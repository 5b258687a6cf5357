"""The grammar of a file list, which every dialect shares."""
