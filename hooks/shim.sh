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

kyb_aside=$kyb_git/hooks-before-kyb
kyb_folder=@FOLDER@

# A hook looks for files beside itself, so the folder that it was moved to mirrors the one it came from.
kyb_mirror() {
	for kyb_path in "$kyb_aside"/* "$kyb_aside"/.[!.]* "$kyb_git/$kyb_folder"/* "$kyb_git/$kyb_folder"/.[!.]*; do
		kyb_file=${kyb_path##*/}
		case ${kyb_file%.legacy} in
		@HOOKS@ | *.sample | *.old | *.replaced-*) continue ;;
		esac
		kyb_link=$kyb_aside/$kyb_file kyb_real=$kyb_git/$kyb_folder/$kyb_file
		if [ ! -e "$kyb_real" ] && [ ! -h "$kyb_real" ]; then
			if [ -h "$kyb_link" ]; then
				command -p rm -f "$kyb_link"
			elif [ -e "$kyb_link" ]; then
				command -p mv "$kyb_link" "$kyb_real"
			fi
		fi
		if [ -e "$kyb_real" ] && [ ! -e "$kyb_link" ]; then
			command -p ln -sfn "../$kyb_folder/$kyb_file" "$kyb_link"
		fi
	done
}

kyb_with_input() {
	if [ -n "$kyb_input" ]; then
		printf '%s\n' "$kyb_input" 2>/dev/null | "$@"
	else
		"$@"
	fi
}

kyb_has_large_files() {
	for kyb_path in "$kyb_git"/lfs/objects/??; do
		[ ! -d "$kyb_path" ] || return 0
	done
	[ "$kyb_hook" = pre-push ] && git config lfs.storage >/dev/null &&
		git config --local lfs.repositoryFormatVersion >/dev/null
}

# Git LFS would have put its hook here on first use. This does what that hook does.
kyb_lfs() {
	if command -v git-lfs >/dev/null; then
		kyb_with_input git lfs "$kyb_hook" "$@"
	elif [ "$kyb_hook" = pre-push ] && git config --get-regexp '^filter\.lfs\.' >/dev/null; then
		echo "This repository uses Git LFS, but git-lfs is not on the PATH, so large files would stay behind." >&2
		echo "hint: put it on the PATH; if you no longer use it, remove the filter.lfs settings" >&2
		return 2
	fi
}

kyb_status=0
if [ -e "$kyb_aside/$kyb_hook" ] || [ -h "$kyb_aside/$kyb_hook" ]; then
	kyb_mirror
	if [ -x "$kyb_aside/$kyb_hook" ]; then
		kyb_with_input "$kyb_aside/$kyb_hook" "$@"
		kyb_status=$?
		kyb_mirror
	fi
elif [ "$kyb_hook" != post-rewrite ] && [ ! -e "$kyb_aside/pre-push" ] && kyb_has_large_files; then
	kyb_lfs "$@"
	kyb_status=$?
fi
[ "$kyb_hook" != pre-push ] || [ $kyb_status = 0 ] || exit $kyb_status

if [ -f "$kyb_git/kyb/hook.sh" ]; then
	# shellcheck source=hooks/hook.sh
	. "$kyb_git/kyb/hook.sh"
	kyb_event "$kyb_git" "$kyb_hook" "$kyb_input" "$@" || exit 1
fi
[ $kyb_status = 0 ] || exit $kyb_status
