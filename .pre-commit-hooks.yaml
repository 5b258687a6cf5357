# `verbose` shows warnings, which pre-commit hides when a hook passes.
- id: onplan
  name: onplan
  description: Check the commit against its plan, by every rule.
  entry: onplan hook commit-msg
  language: python
  stages: [commit-msg]
  always_run: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: plan-subject
  name: plan subject
  description: The commit's subject is the plan's.
  entry: onplan hook commit-msg --only subject
  language: python
  stages: [commit-msg]
  always_run: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: plan-scope
  name: plan scope
  description: Every changed path is on the task's file list.
  entry: onplan hook commit-msg --only scope
  language: python
  stages: [commit-msg]
  always_run: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: plan-log-row
  name: plan log row
  description: The log gains the task's row and keeps its earlier rows.
  entry: onplan hook commit-msg --only log-row
  language: python
  stages: [commit-msg]
  always_run: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: plan-line-limit
  name: plan line limit
  description: No changed text file grows past its line limit.
  entry: onplan hook line-limit
  language: python
  stages: [pre-commit, commit-msg, manual]
  always_run: true
  require_serial: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: plan-diff-stat
  name: plan diff stat
  description: Every required path changes in the planned way, and by the plan's numbers.
  entry: onplan hook commit-msg --only diff-stat
  language: python
  stages: [commit-msg]
  always_run: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: plan-lint
  name: plan lint
  description: Plans are readable and consistent.
  entry: onplan hook lint
  language: python
  stages: [pre-commit, manual]
  files: (?i)\.(md|markdown)$
  require_serial: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: onplan-push
  name: onplan push
  description: Check each pushed commit of the one ref that pre-commit hands over.
  entry: onplan hook pre-push
  language: python
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: onplan-ci
  name: onplan ci
  description: Find the range of this CI job and check it.
  entry: onplan ci
  language: python
  stages: [manual]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"
