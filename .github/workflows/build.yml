name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.15"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/prepare
        with:
          python: ${{ matrix.python }}
      - if: runner.os != 'Windows'
        run: ./test.sh
      - if: runner.os == 'Windows'
        shell: cmd
        run: Test.bat --color=yes
      - name: Lint and check types
        if: runner.os == 'Linux' && matrix.python == '3.11'
        run: |
          . .venv/bin/activate
          pip install -q -c packaging/constraints.txt -e '.[lint]'
          ruff check
          ruff format --check
          mypy
          lint-imports

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The app needs a C library at least as new as that of the system that built it.
          - os: ubuntu-22.04
            check: dist/ltbias/ltbias
          - os: windows-latest
            check: dist/ltbias/ltbias-cli.exe --no-window
          - os: macos-latest
            check: dist/ltbias.app/Contents/MacOS/ltbias --no-window
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/prepare
        with:
          python: "3.13"
      - run: python packaging/build.py
      - run: python tests/packaging/check_installed.py ${{ matrix.check }}
      - if: runner.os == 'Linux'
        run: .ci/installs wheel git start
      - uses: actions/upload-artifact@v4
        with:
          name: ltbias-${{ runner.os }}
          path: dist/ltbias-*
          if-no-files-found: error
