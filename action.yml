name: testlore
description: Run the tests, add their results to the history, publish the report and gate on new failures.
branding:
  icon: activity
  color: blue

inputs:
  run:
    description: >-
      The test command, as a bash script. Its exit code and times are recorded, and the check
      decides the step. Without it, the action takes the results of an earlier step.
    default: ""
  results:
    description: >-
      The result files, folders or globs, one a line. Leave it out only in a job
      that judges the others, with --pipeline or --expect-job in check-args.
    default: ""
  working-directory:
    description: Where the command runs, and where the paths of the results begin.
    default: .
  site:
    description: >-
      Where the history is kept, such as git+origin#gh-pages or s3://bucket/prefix.
      Without it, the report is an artifact that carries the history forward.
    default: ""
  key:
    description: The key of an encrypted site, from a secret. By default, the variable TESTLORE_KEY.
    # Not empty, because a secret that does not exist is empty, and must not lead to a plain site.
    default: from-env
  report-url:
    description: Where the site is served, for the links in the summary.
    default: ""
  stream:
    description: The suite that the run belongs to. By default, the workflow's name.
    default: ""
  project:
    description: Gives the same tests a history for each job of a matrix, such as linux or firefox.
    default: ""
  shard:
    description: Which shard the results are, such as 2/4.
    default: ""
  add-args:
    description: More arguments for `testlore add`, one a line, such as --errors=message.
    default: ""
  check-args:
    description: More arguments for `testlore check`, one a line, such as --allow-flaky.
    default: ""
  gate:
    description: Whether a failed check fails this step. By default it does, unless an earlier step ran the tests.
    default: ""
  comment:
    description: Whether to keep a comment on the pull request. The job needs "pull-requests" set to write.
    default: "false"
  artifact-name:
    description: How the names of the report artifacts begin.
    default: testlore-report
  token:
    description: For reading artifacts and for pushing. One that you give wins over the checkout's credentials.
    default: ${{ github.token }}
  binary:
    description: The path of a testlore to use. By default the action downloads its release, or else builds itself.
    default: ""

outputs:
  passed:
    description: Whether the check passed, true or false.
    value: ${{ steps.report.outputs.passed }}
  folder:
    description: The report's folder, if no site was given.
    value: ${{ steps.report.outputs.folder }}

# Inputs reach the scripts through the environment, never as script text.
runs:
  using: composite
  steps:
    - id: release
      if: inputs.binary == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/gen/action/download.sh"
      env:
        ACTION_REF: ${{ github.action_ref }}
        ACTION_REPOSITORY: ${{ github.action_repository }}

    - id: source
      if: inputs.binary == '' && steps.release.outputs.binary == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/gen/action/build.sh" describe

    - id: cache
      if: steps.source.outputs.key != ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.source.outputs.binary }}
        key: ${{ steps.source.outputs.key }}

    - if: steps.cache.outputs.cache-hit != 'true' && steps.source.outputs.has-go == 'false'
      uses: actions/setup-go@v6
      with:
        go-version: stable
        cache: false

    - id: build
      if: steps.source.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/gen/action/build.sh" build

    # Saved here, as the cache's own last step would not run in a job whose tests failed.
    - if: steps.source.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.source.outputs.binary }}
        key: ${{ steps.source.outputs.key }}

    # "Re-run all jobs" deletes a run's artifacts and keeps its caches, so a failed attempt's report goes into one.
    - if: inputs.site == '' && github.run_attempt != '1'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/testlore-failed-attempt
        key: ${{ inputs.artifact-name }}-${{ github.run_id }}-${{ github.job }}-${{ strategy.job-index }}-${{ github.run_attempt }}
        restore-keys: ${{ inputs.artifact-name }}-${{ github.run_id }}-${{ github.job }}-${{ strategy.job-index }}-

    - id: report
      shell: bash
      run: exec bash "$GITHUB_ACTION_PATH/gen/action/report.sh"
      env:
        INPUT_BINARY: ${{ inputs.binary || steps.release.outputs.binary || steps.source.outputs.binary }}
        INPUT_RUN: ${{ inputs.run }}
        INPUT_RESULTS: ${{ inputs.results }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_SITE: ${{ inputs.site }}
        INPUT_KEY: ${{ inputs.key }}
        INPUT_REPORT_URL: ${{ inputs.report-url }}
        INPUT_STREAM: ${{ inputs.stream }}
        INPUT_PROJECT: ${{ inputs.project }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_ADD_ARGS: ${{ inputs.add-args }}
        INPUT_CHECK_ARGS: ${{ inputs.check-args }}
        INPUT_GATE: ${{ inputs.gate }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_ARTIFACT_NAME: ${{ inputs.artifact-name }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_JOB_TOKEN: ${{ github.token }}
        TESTLORE_MATRIX: ${{ toJSON(matrix) }}
        TESTLORE_CHECK_RUN_ID: ${{ job.check_run_id }}

    - if: always() && steps.report.outputs.artifact != ''
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.report.outputs.artifact }}
        path: ${{ steps.report.outputs.folder }}

    - if: always() && steps.report.outputs.failed-attempt == 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/testlore-failed-attempt
        key: ${{ inputs.artifact-name }}-${{ github.run_id }}-${{ github.job }}-${{ strategy.job-index }}-${{ github.run_attempt }}
