#!/bin/sh
# Managed by git kyb (@SUM@); `git kyb uninstall` puts back what was here.
# It runs the hook that had this place, then tells git kyb.
kyb_hook=@HOOK@
case $0 in
*/*) kyb_git=${0%/*}/@UP@ ;;
*) kyb_git=@UP@ ;;
esac

# Only these two get input, and both hooks need all of it.
kyb_input=
case $kyb_hook in
pre-push | post-rewrite) kyb_input=$(cat) ;;
esac

kyb_status=0
kyb_before=$kyb_git/hooks-before-kyb/$kyb_hook
if [ -x "$kyb_before" ]; then
	if [ -n "$kyb_input" ]; then
		printf '%s\n' "$kyb_input" 2>/dev/null | "$kyb_before" "$@"
	else
		"$kyb_before" "$@"
	fi
	kyb_status=$?
elif [ "$kyb_hook" = pre-push ] && [ -d "$kyb_git/lfs/objects" ] && [ ! -e "$kyb_before" ] &&
	command -v git-lfs >/dev/null; then
	# Git LFS would have put its hook here on first use. Without it, large files stay behind.
	printf '%s\n' "$kyb_input" 2>/dev/null | git lfs pre-push "$@"
	kyb_status=$?
fi
[ "$kyb_hook" != pre-push ] || [ $kyb_status = 0 ] || exit $kyb_status

if [ -f "$kyb_git/kyb/hook.sh" ]; then
	# shellcheck source=hooks/hook.sh
	. "$kyb_git/kyb/hook.sh"
	kyb_event "$kyb_git" "$kyb_hook" "$kyb_input" "$@" || exit 1
fi
[ $kyb_status = 0 ] || exit $kyb_status
