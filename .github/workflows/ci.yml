name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    env:
      AGENT_HOOKS_EDITOR: desktop
      # Most other measures need Linux.
      BENCH_FLAGS: ${{ matrix.os != 'ubuntu-latest' && '--only budgets' || '' }}
      # Desktop VS Code needs a display.
      WITH_DISPLAY: ${{ matrix.os == 'ubuntu-latest' && 'xvfb-run' || 'env' }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      # Before the build, which these tests must not need.
      - run: npm run test:unit
        env:
          SCALE: 5
      - run: npm run build
      - run: npm run lint && npm run typecheck
      - run: npm test
      - if: ${{ !cancelled() && matrix.os != 'windows-latest' }}
        run: npm run test:slow
      - if: ${{ !cancelled() && matrix.os == 'windows-latest' }}
        run: npm run test:windows
      # The editor's suite needs POSIX.
      - if: ${{ !cancelled() && matrix.os != 'windows-latest' }}
        run: '"$WITH_DISPLAY" npm run test:editor'
      - if: ${{ !cancelled() }}
        run: npm run bench -- ${{ env.BENCH_FLAGS }}
      - if: ${{ !cancelled() }}
        run: '"$WITH_DISPLAY" npm run bench:editor -- ${{ env.BENCH_FLAGS }}'
      - if: ${{ !cancelled() }}
        run: cat build/bench*.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: bench-${{ matrix.os }}
          path: build/bench*.json

  node-24:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      - run: npm run test:package -- smoke
