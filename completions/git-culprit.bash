# bash completion for git-culprit. Source it, or save it as
# ~/.local/share/bash-completion/completions/git-culprit.

# Splits the line before the cursor into unquoted words (args), expanding nothing.
# Also sets the quote that is still open there (quote), and the start of the last
# word that readline will not replace (kept), such as "--color=".
__git_culprit_split() {
	local line=${COMP_LINE:0:COMP_POINT} word='' started='' before='' i c
	for ((i = 0; i < ${#line}; i++)); do
		c=${line:i:1}
		if [[ $c == "$quote" ]]; then
			quote='' kept=$before
		elif [[ $c == \\ && (-z $quote || ($quote == \" && ${line:i+1:1} == [\"\$\`\\])) ]]; then
			i=$((i + 1))
			word+=${line:i:1}
		elif [[ -n $quote ]]; then
			word+=$c
		elif [[ $c == [\"\'] ]]; then
			quote=$c before=$kept kept=$word
		elif [[ $c == [[:space:]] ]]; then
			[[ -n $started ]] && args+=("$word")
			word='' kept='' started=''
			continue
		else
			word+=$c
			[[ $COMP_WORDBREAKS == *"$c"* ]] && kept=$word
		fi
		started=1
	done
	args+=("$word")
}

# Offers a value, quoted to fit the place where it will stand.
__git_culprit_offer() {
	local value=$1 c
	case $quote in
	\') c=\'\\\'\' value=${value//\'/"$c"} ;;
	\")
		for c in \\ \" \$ \`; do value=${value//"$c"/"\\$c"}; done
		c='"\!"' value=${value//!/"$c"}
		;;
	*) [[ -n $value ]] && printf -v value %q "$value" ;;
	esac
	COMPREPLY+=("$value")
}

# Completes the arguments after the first $1 words.
__git_culprit_complete() {
	local args=() quote='' kept='' files='' line
	__git_culprit_split
	COMPREPLY=()
	while IFS= read -r line; do
		if [[ $line == :files ]]; then
			files=1
		else
			line=${line%%$'\t'*}
			__git_culprit_offer "${line#"$kept"}"
		fi
	done < <(git-culprit __complete "${args[@]:$1}" 2>/dev/null)

	if [[ -z $files ]]; then
		compopt +o default +o bashdefault 2>/dev/null
	elif ((${#COMPREPLY[@]} > 0)); then
		# Readline offers files by itself only when there is nothing else.
		while IFS= read -r line; do
			[[ -d $line ]] && line+=/
			__git_culprit_offer "${line#"$kept"}"
		done < <(compgen -f -- "${args[${#args[@]} - 1]}")
	fi
	[[ ${COMPREPLY[0]-} == *[=/.] ]] || compopt +o nospace 2>/dev/null
	return 0
}

# Git's own completion calls this for "git culprit".
_git_culprit() { __git_culprit_complete $((${__git_cmd_idx:-1} + 1)); }

__git_culprit_main() { __git_culprit_complete 1; }
complete -o bashdefault -o default -o nospace -F __git_culprit_main git-culprit
