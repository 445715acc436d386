# Fails a pull request if a kustomization builds an object that has no known owner, and marks the line in its source.
# Copy this file to .github/workflows/, copy owners.yaml and teams.txt to the top of the repository, and set PLUGIN.
# It needs no cluster and no secret, so it also works for pull requests from forks.
name: owners

on: pull_request

permissions:
  contents: read

env:
  # Replace OWNER with the account that holds the plugin's repository.
  PLUGIN: git+https://github.com/OWNER/kubectl-annotate-where.git#v0.1.0

jobs:
  owners:
    # This runner comes with kubectl, which builds the kustomizations.
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm install --global "$PLUGIN"
      - name: Check the owners in every build
        run: kubectl annotate-where -k . -R --local --rules owners.yaml --check -o github
