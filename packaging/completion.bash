# Completes commands, options and their choices from the program's own help; otherwise file names.
_leeward() {
    local words
    if [ "$COMP_CWORD" = 1 ]; then
        words=$("$1" --help | sed -n '/^Subcommands:/,$s/^  \([a-z]*\) .*/\1/p')
    elif [[ $2 == -* ]]; then
        words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE -- '^  (-.,)?--[a-z-]+' | grep -oE -- '--.*')
    else
        words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -F -- "  $3 TEXT:{" | sed 's/.*{\(.*\)}.*/\1/; s/,/ /g')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}
complete -o default -F _leeward leeward
