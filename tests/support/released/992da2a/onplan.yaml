# How onplan holds commits to their plans. `onplan doctor` checks this file.
version: 1

# strict: every rule refuses. relaxed: only scope and line-limit do. observe: all only warn.
preset: relaxed

# Rules that differ from the preset: error, warn or off.
rules: {}

# Where the plans are.
plans: [docs/plans/, docs/superpowers/, .planning/, specs/*/*.md]

# Paths that any task may change.
allow: []

# The most lines a text file may have. One that is already over may not grow, unless already_over is warn.
line_limit:
  max: 500
  exclude: []

# Commits that need no task.
exempt: []
