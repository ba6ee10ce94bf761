# Completion of `git kyb` and `git-kyb` for bash.
# shellcheck shell=bash

# Takes the words after the command's name, the unfinished one last.
__git_kyb_complete() {
    local typed=${*: -1} word kind value replaced breaks=${COMP_WORDBREAKS//[^=:]/} request=()
    for word; do request+=("--word=$word"); done
    # Readline replaces only what follows the last = or :.
    replaced=$typed
    [[ $breaks && $typed != [\"\']* ]] && replaced=${typed##*["$breaks"]}
    local kept=${typed%"$replaced"}

    COMPREPLY=()
    # shellcheck disable=SC2154 # git's completion sets these from -C and --git-dir
    {
        read -r kind
        while IFS=$'\t' read -r value _; do
            value=${value#"$kept"}
            if [[ $replaced != [\"\']* ]]; then
                printf -v value %q "$value"
            elif [[ $value == *[\"\'\\\$\`!]* ]]; then
                # No spelling of these is safe inside both kinds of quotes.
                continue
            fi
            COMPREPLY+=("$value")
        done
    } < <(command git ${__git_C_args:+"${__git_C_args[@]}"} ${__git_dir:+"--git-dir=$__git_dir"} \
        kyb completion bash "${request[@]}" 2>/dev/null)

    if [[ $kind == files ]]; then
        compopt -o default +o nospace
    elif [[ ${COMPREPLY[0]-} == *= ]]; then
        compopt +o default +o bashdefault -o nospace
    else
        compopt +o default +o bashdefault +o nospace
    fi 2>/dev/null
    return 0
}

# Git's completion calls this, with the line split into `words`.
# shellcheck disable=SC2154
_git_kyb() {
    local first=$((${__git_cmd_idx:-1} + 1))
    __git_kyb_complete "${words[@]:first:cword-first}" "$cur"
}

__git_kyb_alone() {
    local rest=${COMP_LINE:0:COMP_POINT} piece index joined=()
    # Bash splits at = and : too; pieces with no space between them are one word.
    for ((index = 0; index <= COMP_CWORD; index++)); do
        [[ $index == 0 || $rest == [[:space:]]* ]] && joined+=("")
        rest=${rest#"${rest%%[![:space:]]*}"}
        piece=${rest:0:${#COMP_WORDS[index]}}
        joined[${#joined[@]} - 1]+=$piece
        rest=${rest:${#piece}}
    done
    __git_kyb_complete "${joined[@]:1}"
}

complete -F __git_kyb_alone git-kyb
