# Completion of `git-kyb` and `git kyb` for fish.

function __git_kyb_complete
    set -l words (commandline -opc)
    if set -l at (contains -i -- kyb $words); and test $words[1] != git-kyb
        set words $words[$at..]
    end
    set -l typed (commandline -ct)
    set -l lines (command git-kyb completion fish --word=$words[2..] --word="$typed" 2>/dev/null)
    if test "$lines[1]" = files
        set -l option (string match -r -- '^--[^=]*=' "$typed")
        printf '%s\n' "$option"(__fish_complete_path (string replace -r -- '^--[^=]*=' '' "$typed"))
    else
        string join \n -- $lines[2..]
    end
end

complete -c git-kyb -e
complete -c git-kyb -f -a '(__git_kyb_complete)'
# Most releases of fish hand `git kyb` over by themselves, but 3.6.0 does not.
complete -c git -f -n '__fish_git_using_command kyb' -a '(__git_kyb_complete)'
