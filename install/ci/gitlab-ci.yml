# Keeps one comment on each merge request: what the change adds to the team's memory, and what it may break.
# Copy this file into the repository, `include:` it in .gitlab-ci.yml, and fill in KYB_SOURCE.
# The check needs no token. The comment needs KYB_GITLAB_TOKEN: a personal or project access token with the
# scope api, of an account with the role Reporter. Keep it as a masked variable that is not protected, and
# whose environment scope is git-kyb-comment, so that no other job gets it.

.git-kyb:
  # Every project has this stage, and GitLab makes no pipeline for it alone. So these jobs only join the
  # pipeline that runs your tests, and never stand in for it. If you have no other jobs, write `test` here.
  stage: .post
  interruptible: true
  inherit:
    default: [tags]

git-kyb-review:
  extends: .git-kyb
  image: python:3.12
  needs: []
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH && $CI_OPEN_MERGE_REQUESTS
    # A merge request that is opened later goes by this pipeline, so the check cannot wait for one.
    - if: $CI_COMMIT_BRANCH && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH && $CI_COMMIT_REF_PROTECTED != "true"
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
      # A branch's pipeline knows its merge requests only as PROJECT!NUMBER,...
      request=${CI_OPEN_MERGE_REQUESTS:-$CI_PROJECT_PATH!} && request=${request%%,*}
      project=${CI_MERGE_REQUEST_PROJECT_PATH:-${request%!*}} number=${CI_MERGE_REQUEST_IID:-${request##*!}}

      # The memory is a branch, and the change starts at the merge base. The checkout has neither.
      [ "$(git rev-parse --is-shallow-repository)" = false ] || git fetch --quiet --no-tags --unshallow origin "$head"
      # A fork's pipeline is judged by the memory of the project that it asks to be merged into.
      git remote set-url origin "${CI_REPOSITORY_URL%"$CI_PROJECT_PATH.git"}$project.git"
      git fetch --quiet --no-tags --prune origin '+refs/heads/*:refs/remotes/origin/*'

      target=refs/remotes/origin/${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-$CI_DEFAULT_BRANCH}
      # Nor is a branch's pipeline told the target, which is the first parent of GitLab's trial merge.
      if [ -z "${CI_MERGE_REQUEST_IID:-}" ] && [ -n "$number" ] &&
        git fetch --quiet --no-tags origin "refs/merge-requests/$number/merge" 2>/dev/null; then
        target=$(git rev-parse FETCH_HEAD^)
      fi

      set -- --diff "$target...$head" --markdown --in memory
      [ "$KYB_CHECK" = false ] || set -- "$@" --check
      status=0
      git kyb why "$@" >git-kyb-comment.md || status=$?
      cat git-kyb-comment.md
      exit "$status"
  artifacts:
    when: always
    expose_as: git kyb review
    paths: [git-kyb-comment.md]

# The only job that gets the token. It checks nothing out, and posts nothing for a fork.
git-kyb-comment:
  extends: .git-kyb
  image: alpine:3
  needs: [git-kyb-review]
  resource_group: git-kyb-comment-$CI_COMMIT_REF_SLUG
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID
      when: always
    - if: $CI_COMMIT_BRANCH && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH && $CI_OPEN_MERGE_REQUESTS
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
      request=${CI_OPEN_MERGE_REQUESTS:-} && request=${request%%,*}
      if [ -z "${KYB_GITLAB_TOKEN:-}" ] || [ "${CI_MERGE_REQUEST_PROJECT_PATH:-${request%!*}}" != "$CI_PROJECT_PATH" ]; then
        echo 'No comment: this is a fork, or KYB_GITLAB_TOKEN is not set. The log of git-kyb-review has the text.'
        exit 0
      fi
      marker='<!-- git kyb review -->'
      notes=$CI_API_V4_URL/projects/$CI_PROJECT_ID/merge_requests/${CI_MERGE_REQUEST_IID:-${request##*!}}/notes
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
