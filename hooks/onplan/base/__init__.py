"""What every layer may use: errors, limits, text, files and paths."""

import os

ON_WINDOWS = os.name == "nt"
