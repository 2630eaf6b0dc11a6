name: Librarian check
description: Judges a pull request with `librarian check`, and writes the findings to the job summary and code scanning.
inputs:
  base:
    description: The revision to compare with. By default, the base of the pull request or merge group.
    default: ""
  fail-on:
    description: The mildest verdict that fails the job, `block` or `review`.
    default: block
  upload-sarif:
    description: Whether to send the findings to code scanning, `true` or `false`.
    default: "true"
outputs:
  verdict:
    description: "`proceed`, `review` or `block`. Empty if there was no base to compare with."
    value: ${{ steps.check.outputs.verdict }}
  sarif-file:
    description: The path of the findings in SARIF.
    value: ${{ steps.check.outputs.sarif-file }}
runs:
  using: composite
  # Values reach the scripts only through `env`, so a branch's name cannot become shell code.
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.12"
        update-environment: false  # The job's later steps keep their own Python.
    - id: install
      name: Install Librarian
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # The system's Python refuses pip. Without -I, a `venv.py` or `pip.py` in the checkout would run.
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/librarian-venv"
        "$RUNNER_TEMP/librarian-venv/bin/python" -I -m pip install --quiet --disable-pip-version-check --no-compile \
          --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"
    - id: restore
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/librarian-home
        key: librarian-${{ runner.os }}-${{ github.sha }}
        restore-keys: librarian-${{ runner.os }}-
    - id: check
      name: Check the change
      shell: bash
      env:
        BASE: ${{ inputs.base || github.event.merge_group.base_sha }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        export LIBRARIAN_HOME="$RUNNER_TEMP/librarian-home" LIBRARIAN_VECTORS__ENABLED=false
        bin="$RUNNER_TEMP/librarian-venv/bin" sarif="$RUNNER_TEMP/librarian.sarif" status=0
        base="${BASE:-${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}}"
        if [ -z "$base" ]; then
          "$bin/librarian" refresh
          echo "Librarian checked nothing, as this event has no base. It updated its cache." >> "$GITHUB_STEP_SUMMARY"
          exit 0
        fi
        "$bin/librarian" check --diff --fail-on="$FAIL_ON" --format sarif -- "$base" > "$sarif" || status=$?
        [ "$status" -le 1 ] || exit "$status"
        verdict=$("$bin/python" -I -c 'import json; print(json.load(open(0))["runs"][0]["properties"]["verdict"])' < "$sarif")
        "$bin/librarian" check --diff --format markdown -- "$base" >> "$GITHUB_STEP_SUMMARY" || [ $? = 1 ]
        printf '%s\n' "verdict=$verdict" "sarif-file=$sarif" "status=$status" >> "$GITHUB_OUTPUT"
    # actions/cache by itself saves only when the job passes, and a blocked change is the one that is pushed again.
    - uses: actions/cache/save@v5
      if: steps.restore.outputs.cache-hit != 'true'
      with:
        path: ${{ runner.temp }}/librarian-home
        key: ${{ steps.restore.outputs.cache-primary-key }}
    - uses: github/codeql-action/upload-sarif@v4
      if: inputs.upload-sarif == 'true' && steps.check.outputs.sarif-file != ''
      continue-on-error: true  # Not every repository has code scanning.
      with:
        sarif_file: ${{ steps.check.outputs.sarif-file }}
        category: librarian
    - id: verdict
      name: Fail on the verdict
      shell: bash
      env:
        STATUS: ${{ steps.check.outputs.status }}
        VERDICT: ${{ steps.check.outputs.verdict }}
      run: |
        if [ "$STATUS" = 1 ]; then
          echo "::error::Librarian's verdict is $VERDICT. The findings are in the job summary."
          exit 1
        fi
