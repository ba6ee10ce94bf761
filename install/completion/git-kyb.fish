# Completion of `git-kyb` for fish, whose git completion hands `git kyb` over to it.

function __git_kyb_complete
    set -l words (commandline -opc)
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
