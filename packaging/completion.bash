# shellcheck shell=bash
# Completion for every command of yhrm. Each is asked for its own options and verbs.

# _yhrm_values COMMAND OPTION: prints what the option may be followed by, if the cluster knows.
_yhrm_values() {
	case $1:$2 in
	*:--partition | *:-p) yhinfo --noheader --format=%R ;;
	*:--nodelist | *:--exclude | *:-w | yhinfo:--nodes) yhinfo --noheader --Node --format=%N | sort -u ;;
	*:--jobs | *:--jobid | *:-j) yhqueue --noheader --me --format=%i ;;
	*:--user | *:-u) compgen -u ;;
	esac 2>/dev/null
}

_yhrm_operands() {
	case ${1##*/} in
	yhcancel | scancel | yhwait) _yhrm_values "$1" --jobs ;;
	yhcontrol | scontrol | yhacctmgr | sacctmgr | yhreport | sreport | yhcluster | yhdiag | sdiag)
		"$1" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p'
		;;
	esac
}

_yhrm() {
	local word=$2 before=$3 choices choice
	# bash makes a word of its own of the "=" in --option=value.
	if [[ $word == = ]]; then
		word=''
	elif [[ $before == = ]]; then
		before=${COMP_WORDS[COMP_CWORD - 2]}
	fi
	if [[ $word == -* ]]; then
		choices=$("$1" --usage=words 2>/dev/null)
	else
		choices=$(_yhrm_values "${1##*/}" "$before")
		[[ -n $choices ]] || choices=$(_yhrm_operands "$1")
	fi
	# Not by compgen -W, which would expand what the cluster has said.
	COMPREPLY=()
	while IFS= read -r choice; do
		[[ -z $choice || $choice != "$word"* ]] || COMPREPLY+=("$choice")
	done <<<"$choices"
	[[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null
	return 0
}

# It is installed under each command's name, and bash-completion reads it by that.
complete -o default -F _yhrm "${BASH_SOURCE[0]##*/}"
