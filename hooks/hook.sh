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
	if [ "$kyb_name" = pre-push ]; then
		kyb_before_push "$@"
	else
		kyb_enqueue 2>/dev/null || :
	fi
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
	case $kyb_lines in
	*"$kyb_branch"* | *refs/kyb/* | *refs/notes/kyb*) return 0 ;;
	esac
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
