name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      CYPRESS_CACHE_FOLDER: ${{ github.workspace }}/.cache/cypress-binaries
      CYPRESS_INSTALL_BINARY: 0
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 26
          cache: npm
      - uses: actions/cache@v4
        with:
          path: .cache
          key: setup-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('scripts/setup/*') }}
      - name: Install system libraries
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y xvfb xauth libgtk-3-0t64 libgbm1 libnotify4 libnss3 libxss1 libasound2t64 libxtst6
      - run: bash .ci/run
        shell: bash
