# Completion of tacit for bash. The build fills in `names`, the commands, and `flags`, which gives for each flag
# of the typed command SWITCH, FILE or the words that it takes.
_tacit() {
    local -a names
    local -A flags
# @TABLES@
    local word=$2 before=$3 offers=FILE
    # bash cuts --flag=value into three words.
    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word == = ]] && word=
    if ((COMP_CWORD == 1)); then
        offers="${names[*]} help --help --version"
    elif [[ ${COMP_WORDS[1]} == help ]]; then
        offers=${names[*]}
    elif [[ $before == -?* && ${flags[$before]-SWITCH} != SWITCH ]]; then
        offers=${flags[$before]}
    elif [[ $word == -* ]]; then
        offers=${!flags[*]}
    fi
    COMPREPLY=()
    if [[ $offers == FILE ]]; then
        compopt -o default
    else
        mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$word")
    fi
}
complete -F _tacit tacit
