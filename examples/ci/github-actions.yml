# Runs a project's specs on four machines, then merges them into one run. Save it in .github/workflows/.
# The project has cyscope and Cypress in its devDependencies. Start the app before `cyscope run`, or
# have cyscope start it: see docs/settings.md.
name: Cypress

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 26
          cache: npm
      - run: npm ci && npx cypress install
      - run: npx cyscope run --shard ${{ matrix.shard }}/${{ strategy.job-total }}
      - run: npx cyscope export archive --out shard-${{ matrix.shard }}.zip
        if: ${{ !cancelled() }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.zip
          overwrite: true

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 26
          cache: npm
      - run: npm ci --ignore-scripts
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          path: shards
          merge-multiple: true
      # This fails if a test failed or a shard is missing.
      - run: npx cyscope import shards/*.zip
      - run: npx cyscope export report --out report.html
        if: ${{ !cancelled() }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: report.html
          overwrite: true
