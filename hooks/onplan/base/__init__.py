"""What every layer may use: errors, limits, text, files and paths."""
