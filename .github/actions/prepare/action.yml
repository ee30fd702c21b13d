name: Prepare
description: Install Python and, on Linux, what Qt and the window checks need

inputs:
  python:
    description: The version of Python
    required: true

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python }}
    - if: runner.os == 'Linux'
      shell: bash
      working-directory: packaging
      run: |
        read -ra qt < <(python -Bc 'import bootstrap as b; print(*b.QT_LIBRARIES.values())')
        sudo apt-get -qq update
        sudo apt-get -qq install -y --no-install-recommends "${qt[@]}" xvfb xauth xdotool \
          desktop-file-utils fonts-dejavu-core fonts-wqy-microhei
