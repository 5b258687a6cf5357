# How onplan holds commits to their plans. `onplan doctor` checks this file.
version: 1

# An older onplan would not know all of this file, or of a plan's `onplan` blocks. With this, it says to upgrade.
min_version: 0.6.0

# strict: every rule refuses. relaxed: scope, line-limit, checks and gate do. observe: all only warn.
preset: relaxed

# Rules that differ from the preset: error, warn or off.
rules: {}

# Where the plans are.
plans: [docs/plans/, docs/superpowers/, .planning/, specs/*/*.md]

# Paths that any task may change.
allow: []

# A file off the list that the listed change forces, such as its test or a snapshot: error or warn.
strays: {companions: warn}

# The most lines a text file may have. One that is already over may not grow, unless already_over is warn.
line_limit:
  max: 500
  exclude: []

# Commits that need no task.
exempt: []
