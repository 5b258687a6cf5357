# Every key that this release knows, each but `version` away from its default.
version: 1
min_version: 0.7.0
preset: relaxed
plans: [docs/plans/, todo/]
allow: [NEWS, gen/, t/]
log: {path: WORK.md, column: Job, required_columns: [Who]}
line_limit: {max: 15, exclude: [gen/], overrides: {"t/**": 25}, max_changed: 40, already_over: warn}
diff_stat: {tolerance: 1}
rules: {subject: error, log-row: error, diff-stat: error, branch: error, content: warn, order: off}
exempt: [{paths: [uv.lock], subject: "^Bump ", author: "^Test$"}]
follow_ups: false
waivable: [diff-stat]
gate: {run: [echo, checked 4], pattern: '^checked (\d+)', offset: 1, required: true}
plans_from: [main]
topic_branches: ["topic/**"]
ignore_branches: ["scratch/**"]
strays: {companions: warn, offer_waiver: true}
agent: {start_approved_plans: true}
