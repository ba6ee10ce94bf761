# Keeps one comment on each pull request: what the change adds to the team's memory, and what it may break.
# Copy this file to .github/workflows/git-kyb.yml, and fill in KYB_SOURCE.
name: git kyb

# Never pull_request_target, which would give a fork's pull request a token that can write.
on: [pull_request, merge_group]

permissions: {}

concurrency:
  group: git-kyb-${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: true

env:
  # Where pip finds git kyb: git+URL@COMMIT, or the URL of a wheel.
  KYB_SOURCE: ""
  # With "false", the job only comments, and does not ask for Kyb-Reviewed trailers.
  KYB_CHECK: "true"

jobs:
  review:
    # A merge queue waits for each required check, and a skipped job passes. The pull request was checked
    # before it entered the queue, whose squash may have dropped its Kyb-Reviewed trailers.
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
    outputs:
      comment: ${{ steps.review.outputs.comment }}
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.head.sha }}
      - name: Install git kyb
        working-directory: ${{ runner.temp }}
        run: |
          python3 -m venv git-kyb
          git-kyb/bin/pip install --quiet "${KYB_SOURCE:?fill in KYB_SOURCE in the workflow}"
          echo "$PWD/git-kyb/bin" >>"$GITHUB_PATH"
      - name: Review the change
        id: review
        env:
          KYB_WARM: "0"
          BASE_BRANCH: ${{ github.event.pull_request.base.ref }}
          HEAD_COMMIT: ${{ github.event.pull_request.head.sha }}
        run: |
          # The runner must not take anything that git or git kyb prints for a command.
          resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
          echo "::stop-commands::$resume"
          trap 'echo "::$resume::"' EXIT

          # The memory is a branch, and the change starts at the merge base. The checkout has neither.
          set -- origin '+refs/heads/*:refs/remotes/origin/*' "$HEAD_COMMIT"
          [ "$(git rev-parse --is-shallow-repository)" = false ] || set -- --unshallow "$@"
          git fetch --quiet --no-tags --prune "$@"

          set -- --diff "refs/remotes/origin/$BASE_BRANCH...$HEAD_COMMIT" --markdown --in memory
          [ "$KYB_CHECK" = false ] || set -- "$@" --check
          status=0
          git kyb why "$@" >"$RUNNER_TEMP/comment.md" || status=$?
          cat "$RUNNER_TEMP/comment.md" >>"$GITHUB_STEP_SUMMARY"
          echo "comment=$(base64 <"$RUNNER_TEMP/comment.md" | tr -d '\n')" >>"$GITHUB_OUTPUT"
          exit "$status"

  # The only job that may write. It checks nothing out, and does not run for a fork.
  comment:
    needs: review
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      pull-requests: write
    steps:
      - name: Write or update the comment
        env:
          TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          COMMENT: ${{ needs.review.outputs.comment }}
        run: |
          marker='<!-- git kyb review -->'
          issues=$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues
          api() {
            curl --silent --show-error --fail --max-time 60 \
              --header "Authorization: Bearer $TOKEN" --header 'Content-Type: application/json' "$@"
          }

          # An earlier all-clear must not outlive a run that failed.
          text=$(printf %s "$COMMENT" | base64 -d)
          [ -n "$text" ] || text='**git kyb could not look at this change.** The log of its job says why.'

          id='' page=1
          while [ -z "$id" ]; do
            comments=$(api "$issues/$NUMBER/comments?per_page=100&page=$page")
            [ "$(printf %s "$comments" | jq length)" -gt 0 ] || break
            id=$(printf %s "$comments" | jq --arg marker "$marker" \
              'first(.[] | select(.user.login == "github-actions[bot]" and (.body | startswith($marker))).id)')
            page=$((page + 1))
          done

          body=$(jq -n --arg marker "$marker" --arg text "$text" '{body: "\($marker)\n\n\($text)"}')
          if [ -n "$id" ]; then
            api --request PATCH --data "$body" "$issues/comments/$id" >/dev/null
          else
            api --data "$body" "$issues/$NUMBER/comments" >/dev/null
          fi
