# Runs the tests that ci.yaml leaves out. docs/development.md says what each target covers.
name: Slow tests

on:
  schedule:
    - cron: "17 2 * * 6"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  slow:
    name: ${{ matrix.target }}
    strategy:
      fail-fast: false
      matrix:
        target: [unit, e2e-slow, redis-versions, cloud-test, tempest, faults, upgrade-test, dist-test, bench, vulncheck]
    runs-on: ubuntu-24.04
    timeout-minutes: 300
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          # upgrade-test installs an earlier commit.
          fetch-depth: 0
      - uses: ./.github/actions/setup

      - name: Give the property tests new cases
        if: matrix.target == 'unit'
        run: echo "SEED=$GITHUB_RUN_ID" >>"$GITHUB_ENV"

      - name: Allow user namespaces, and install the load generator for routes
        if: matrix.target == 'bench'
        run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          sudo apt-get update
          sudo apt-get install --yes libmemcached-tools

      - name: Upgrade all controllers from the commit of a week ago
        if: matrix.target == 'upgrade-test'
        run: |
          from=$(git rev-list --max-count=1 --first-parent --before='1 week ago' HEAD^)
          echo "FROM=${from:-HEAD^}" >>"$GITHUB_ENV"

      - run: make "$TARGET"

      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: logs-${{ matrix.target }}
          path: ~/.cache/flotilla/logs
          include-hidden-files: true
          if-no-files-found: ignore
