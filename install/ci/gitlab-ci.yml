# Keeps one comment on each merge request: what the change adds to the team's memory, and what it may break.
# Copy this file into the repository, `include:` it in .gitlab-ci.yml, and fill in KYB_SOURCE.
# The comment needs KYB_GITLAB_TOKEN: a project access token with the role Reporter and the scope api, kept
# as a masked variable whose environment scope is git-kyb-comment, so that no other job gets it.

git-kyb-review:
  image: python:3.12
  needs: []
  interruptible: true
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    # Where pip finds git kyb: git+URL@COMMIT, or the URL of a wheel.
    KYB_SOURCE: ""
    # With "false", the job only comments, and does not ask for Kyb-Reviewed trailers.
    KYB_CHECK: "true"
    KYB_WARM: "0"
  before_script:
    # The change itself may bring a file of this name.
    - rm -f git-kyb-comment.md
    - pip install --quiet "${KYB_SOURCE:?fill in KYB_SOURCE in the job}"
  script:
    - |
      head=${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}

      # A fork's pipeline is judged by the memory of the project that it asks to be merged into.
      git remote set-url origin "${CI_REPOSITORY_URL%"$CI_PROJECT_PATH.git"}$CI_MERGE_REQUEST_PROJECT_PATH.git"
      # The memory is a branch, and the change starts at the merge base. The checkout has neither.
      set -- origin '+refs/heads/*:refs/remotes/origin/*' "$CI_MERGE_REQUEST_REF_PATH"
      [ "$(git rev-parse --is-shallow-repository)" = false ] || set -- --unshallow "$@"
      git fetch --quiet --no-tags --prune "$@"

      set -- --diff "refs/remotes/origin/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME...$head" --markdown --in memory
      [ "$KYB_CHECK" = false ] || set -- "$@" --check
      git kyb why "$@" >git-kyb-comment.md
  artifacts:
    when: always
    expose_as: git kyb review
    paths: [git-kyb-comment.md]

# The only job that gets the token. It checks nothing out, and does not run for a fork.
git-kyb-comment:
  image: alpine:3
  needs: [git-kyb-review]
  interruptible: true
  resource_group: git-kyb-comment-$CI_MERGE_REQUEST_IID
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID
      when: always
  environment:
    name: git-kyb-comment
    action: prepare
  variables:
    GIT_STRATEGY: none
  before_script:
    - apk add --quiet curl jq
  script:
    - |
      : "${KYB_GITLAB_TOKEN:?add the variable KYB_GITLAB_TOKEN in the CI/CD settings}"
      marker='<!-- git kyb review -->'
      notes=$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes
      api() {
        curl --silent --show-error --fail --max-time 60 \
          --header "PRIVATE-TOKEN: $KYB_GITLAB_TOKEN" --header 'Content-Type: application/json' "$@"
      }

      # An earlier all-clear must not outlive a run that failed.
      text='**git kyb could not look at this change.** The log of its job says why.'
      # Where the review never ran, the file may be anyone's, and a line that starts with / is a quick action.
      [ ! -s git-kyb-comment.md ] || text=$(sed 's|^[[:space:]]*/|\\/|' git-kyb-comment.md)
      rm -f git-kyb-comment.md

      user=$(api "$CI_API_V4_URL/user")
      id='' page=1
      while [ -z "$id" ]; do
        comments=$(api "$notes?per_page=100&page=$page")
        [ "$(printf %s "$comments" | jq length)" -gt 0 ] || break
        id=$(printf %s "$comments" | jq --arg marker "$marker" --argjson user "$user" \
          'first(.[] | select(.author.id == $user.id and (.body | startswith($marker))).id)')
        page=$((page + 1))
      done

      body=$(jq -n --arg marker "$marker" --arg text "$text" '{body: "\($marker)\n\n\($text)"}')
      if [ -n "$id" ]; then
        api --request PUT --data "$body" "$notes/$id" >/dev/null
      else
        api --data "$body" "$notes" >/dev/null
      fi
