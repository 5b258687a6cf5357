"""Source code, read by tree-sitter. `compare.py` says whether two texts are the same code.

Nothing here loads a parser until two texts differ, or a review asks what stands at a line.
"""
