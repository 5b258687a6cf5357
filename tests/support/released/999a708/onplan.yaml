# How onplan holds commits to their plans. `onplan doctor` checks this file.
version: 1

# strict: every rule refuses. relaxed: only scope and line-limit do. observe: all only warn.
preset: relaxed

# Where the plans are.
plans: ["docs/plans/", "docs/superpowers/", ".planning/", "specs/*/*.md"]

# Paths that any task may change.
allow: []

# A file already over the limit may shrink or move, but not grow.
line_limit: {max: 500, exclude: []}
