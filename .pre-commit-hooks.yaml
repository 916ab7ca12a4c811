- id: bugsieve
  name: bugsieve
  description: Stops a commit that brings in a near-certain bug
  entry: bugsieve check --pre-commit
  language: python
  types: [java]
  require_serial: true
