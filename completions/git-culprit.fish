# fish completion for git-culprit. Source it, or save it as
# ~/.config/fish/conf.d/git-culprit.fish.
#
# fish 4 also finds it in a completions folder. fish 3 does not look there for
# "git culprit", so packages put it in both places, and it may be read twice.

if not functions -q __git_culprit_complete
    # Completes the arguments given, and the word under the cursor.
    function __git_culprit_complete
        set -l token (commandline -ct)
        set -l word (string unescape -- $token)
        for line in (git-culprit __complete $argv "$word" 2>/dev/null)
            if test "$line" = :files
                # fish offers files for a command that it knows nothing about.
                complete -C "__git_culprit_files $token"
            else
                printf '%s\n' $line
            end
        end
    end

    # Succeeds if git's subcommand is culprit, and prints the arguments after it.
    function __git_culprit_arguments
        set -l words (commandline -opc)[2..]
        while string match -q -- '-*' "$words[1]"
            contains -- $words[1] -C -c --git-dir --work-tree --namespace; and set -e words[1]
            set -e words[1]
        end
        test "$words[1]" = culprit; or return 1
        string join \n -- $words[2..]
        return 0
    end

    complete -c git-culprit -f -k -a '(__git_culprit_complete (commandline -opc)[2..])'
    complete -c git -f -k -n '__git_culprit_arguments >/dev/null' -a '(__git_culprit_complete (__git_culprit_arguments))'
end
