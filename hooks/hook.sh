#!/bin/sh
# What git kyb does when a hook fires: note the event, leave the work to a process in the background,
# and return. Shell built-ins alone stand between git and its user, since every commit comes here.
#
# This file is read with `.`: a shim then calls kyb_event, a config hook kyb_run, a user's script kyb_call.

kyb_program=@PROGRAM@

# kyb_event COMMON_DIR HOOK INPUT [HOOK'S ARGUMENTS]: fails only to stop a push.
kyb_event() {
	kyb_state=$1/kyb kyb_name=$2 kyb_lines=$3
	shift 3
	case $kyb_name in
	post-commit | post-checkout)
		# A rebase fires these for every commit; its post-rewrite stands for them all.
		[ ! -d "${GIT_DIR:-.git}/rebase-merge" ] && [ ! -d "${GIT_DIR:-.git}/rebase-apply" ] || return 0
		[ "${3:-1}" = 1 ] || return 0
		;;
	esac
	[ -x "$kyb_program" ] || kyb_program=$(command -v git-kyb) || return 0
	kyb_find_who
	if [ -w "$kyb_state" ] && [ ! -h "$kyb_state" ]; then
		kyb_list_makers 2>/dev/null >>"$kyb_state/makers" || :
	fi
	if [ "$kyb_name" = pre-push ]; then
		kyb_before_push "$@"
	else
		kyb_enqueue 2>/dev/null || :
	fi
}

# Sets kyb_who as agents/detection.py would, but a hook's input is never a terminal, so its output tells.
kyb_find_who() {
	kyb_who=${KYB_AGENT-}${AI_AGENT-}${CLAUDE_CODE_CHILD_SESSION-}${CURSOR_AGENT-}${GEMINI_CLI-}${OPENCODE-}
	kyb_who=$kyb_who${CODEX_SANDBOX-}${CODEX_SANDBOX_NETWORK_DISABLED-}${CODEX_THREAD_ID-}
	kyb_who=$kyb_who${COPILOT_CLI-}${COPILOT_AGENT-}${ANTIGRAVITY_AGENT-}
	[ -t 1 ] || kyb_who=$kyb_who${CLAUDECODE-}
	if [ -n "$kyb_who" ]; then kyb_who=agent; else kyb_who=person; fi
}

# Says who made the new commits, which decides whether their trailers count as reviewed.
kyb_list_makers() {
	case $kyb_name-$kyb_who in
	post-commit-*)
		kyb_read_head || kyb_id=$(git rev-parse HEAD)
		echo "$kyb_who $kyb_id"
		;;
	post-merge-agent)
		# After a fast-forward, HEAD is someone else's commit.
		kyb_id=$(git log -g -1 --no-show-signature --no-color --format='%H %gs' HEAD --)
		case $kyb_id in
		*": Merge made by "* | *": In-index merge") echo "agent ${kyb_id%% *}" ;;
		esac
		;;
	post-rewrite-*)
		while read -r kyb_old kyb_id _; do echo "$kyb_who $kyb_old $kyb_id"; done <<-EOF
			$kyb_lines
		EOF
		;;
	pre-push-agent)
		# No hook sees `git am` or plumbing make a commit. Without the remotes' refs, all would seem new.
		[ -n "$(git rev-parse --remotes)" ] || return 0
		while read -r _ kyb_id _ kyb_old; do
			git rev-list --ignore-missing --max-count=1000 "$kyb_id" --not "$kyb_old" --remotes -- |
				while read -r kyb_id; do echo "agent $kyb_id"; done
		done <<-EOF
			$kyb_lines
		EOF
		;;
	esac
}

# Sets kyb_id without starting git, where refs are plain files.
kyb_read_head() {
	read -r kyb_id <"${GIT_DIR:-.git}/HEAD" || return 1
	case $kyb_id in
	"ref: "*) read -r kyb_id <"${kyb_state%/kyb}/${kyb_id#ref: }" || return 1 ;;
	esac
	[ "${kyb_id#ref: }" = "$kyb_id" ]
}

kyb_enqueue() {
	[ -w "$kyb_state" ] && [ ! -h "$kyb_state" ] || return 0
	{
		printf '%s %s\n' "$kyb_name" "$PWD"
		[ -z "$kyb_lines" ] || printf '%s\n' "$kyb_lines"
	} >>"$kyb_state/queue"
	# A worker looks at the queue again after it has removed this file.
	if [ -f "$kyb_state/worker" ] && read -r kyb_worker <"$kyb_state/worker" && kill -0 "$kyb_worker"; then
		return 0
	fi
	# The pause gathers a burst of events for one worker, and leaves the processor to git.
	# shellcheck disable=SC2016
	kyb_detach /bin/sh -c 'sleep 0.2; exec "$0" hook drain' "$kyb_program" </dev/null &
	echo $! >"$kyb_state/worker"
}

# kyb_detach COMMAND...: becomes that command, without the streams whose end git's caller may wait for.
# A shell keeps hidden copies of the streams that it has redirected, and only `exec` closes those.
kyb_detach() {
	trap '' HUP
	exec "$@" >/dev/null 2>&1 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-
}

kyb_before_push() {
	kyb_find_push 2>/dev/null
	kyb_branch=$(git config kyb.branch) || kyb_branch=kyb-memory
	if kyb_may_touch_memory; then
		# Only a refusal (exit code 5) is shown: a broken installation must not get in git's way.
		kyb_status_of_guard=0
		kyb_said=$(printf '%s\n' "$kyb_lines" 2>/dev/null | "$kyb_program" hook guard "$kyb_push" "$1" 2>&1) ||
			kyb_status_of_guard=$?
		if [ $kyb_status_of_guard = 5 ]; then
			printf '%s\n' "$kyb_said" >&2
			return 1
		fi
	fi
	[ -n "$kyb_lines" ] || return 0
	(
		export kyb_push_url="$2"
		kyb_detach "$kyb_program" hook pushed "$kyb_push" <<-EOF
			$kyb_lines
		EOF
	) </dev/null >/dev/null 2>&1 &
}

kyb_may_touch_memory() {
	# A branch that git will reject is not in the hook's input, though its commits are uploaded.
	kyb_words=$({ tr '\0' ' ' <"/proc/$kyb_push/cmdline" || ps -o args= -p "$kyb_push"; } 2>/dev/null) || :
	case "$kyb_lines $kyb_words" in
	*"$kyb_branch"* | *refs/kyb/* | *refs/notes/kyb* | *" --al"* | *" --br"* | *" --m"* | *"*"*) return 0 ;;
	esac
	git config --get-regexp '^(remote\..*\.(push|mirror)|push\.default)$' '^(matching|true)$|\*' >/dev/null && return 0
	# `--mirror` deletes a branch that this clone lacks, and git leaves that out of the hook's input.
	! git show-ref --verify --quiet "refs/heads/$kyb_branch"
}

# Sets kyb_push to the nearest git above this process. A hook manager may stand in between.
kyb_find_push() {
	kyb_push=$PPID kyb_pid=$PPID
	while [ "$kyb_pid" -gt 1 ]; do
		if read -r kyb_row <"/proc/$kyb_pid/stat"; then
			kyb_command=${kyb_row%")"*} kyb_row=${kyb_row##*")"}
		else
			kyb_row=$(ps -o ppid= -o comm= -p "$kyb_pid") || return 0
			kyb_command=$kyb_row
		fi
		case $kyb_command in
		*["( /"]git | *["( /"]git-push) kyb_push=$kyb_pid && return 0 ;;
		esac
		# In both, the first number is the parent.
		kyb_row=${kyb_row#"${kyb_row%%[0-9]*}"}
		kyb_pid=${kyb_row%% *}
	done
}

# kyb_run COMMON_DIR HOOK [HOOK'S ARGUMENTS]: as kyb_event, with the hook's input still unread.
kyb_run() {
	kyb_dir=$1 kyb_name=$2
	shift 2
	kyb_read_input
	kyb_event "$kyb_dir" "$kyb_name" "$kyb_lines" "$@"
}

kyb_read_input() {
	kyb_lines=
	case $kyb_name in
	pre-push | post-rewrite) [ -t 0 ] || kyb_lines=$(cat) ;;
	esac
}

# kyb_call HOOK [HOOK'S ARGUMENTS]: from the top of a script in which $kyb names this file.
kyb_call() {
	# A line in a tracked file also reaches the teammates whose git has run the config hook already.
	case $(git hook list "$1" 2>/dev/null) in
	*"kyb-$1"*) return 0 ;;
	esac
	kyb_name=$1
	shift
	kyb_read_input
	# In a subshell, or a `wait` further down in the script would wait for the background work.
	# shellcheck disable=SC2154
	(kyb_event "${kyb%/kyb/hook.sh}" "$kyb_name" "$kyb_lines" "$@") || exit 1
	# The rest of the script gets the input again.
	[ -z "$kyb_lines" ] || exec <<-EOF
		$kyb_lines
	EOF
}
