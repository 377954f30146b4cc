name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: .ci/run

  wheels:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: .ci/wheels dist
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist
          if-no-files-found: error

  test-wheel:
    needs: wheels
    runs-on: ${{ matrix.system }}
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, ubuntu-24.04-arm, windows-latest, macos-latest, macos-15-intel]
        python: ["3.11", "3.14"]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - if: runner.os == 'Linux'
        run: .ci/apt-install xvfb xdotool libgl1 libegl1 libgl1-mesa-dri libxrender1 fonts-dejavu-core
      - name: Install this platform's wheel
        run: |
          python -m pip install --no-index --no-deps --only-binary :all: --find-links dist stunecs
          python -m pip install --find-links dist "stunecs[test]"
      # With CI empty, the tests that draw skip where a runner has no OpenGL 3.3.
      - run: python -P -m pytest -n auto @.ci/platform-tests
        env:
          CI: ${{ runner.os == 'Linux' && '1' || '' }}

  # The README's command must work on a machine that has nothing but Python.
  clone:
    runs-on: ${{ matrix.system }}
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python -m pip install -e ".[test]"
      - run: python -m pytest tests/native tests/sameness
