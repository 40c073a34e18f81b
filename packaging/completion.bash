# shellcheck shell=bash
# Bash completion for splitmr. It reads the program's own --help, so it is never out of date.

_splitmr() {
  local program=${1/#\~\//$HOME/} word=$2 command=${COMP_WORDS[1]} choices=
  if ((COMP_CWORD == 1)) && [[ $word == -* ]]; then
    choices='--help --version'
  elif ((COMP_CWORD == 1)) || [[ $COMP_CWORD == 2 && $command == help ]]; then
    choices=$("$program" --help | sed -nE '/^Commands:/,/^$/ s/^  ([a-z]+) .*/\1/p')
  elif [[ $word == -* ]]; then
    # An option's line starts "  --name", "  -D" or "  -r [ --name ]".
    choices=$("$program" "$command" --help 2>/dev/null |
      sed -nE 's/^  (-[-[:alnum:]]+)( \[ (--[-[:alnum:]]+) \])?.*/\1 \3/p')
    # Hadoop Streaming's options are typed with one dash, and any long option may be.
    [[ $word == -[!-]?* ]] && choices=${choices//--/-}
  fi
  # With no match, bash completes file names.
  mapfile -t COMPREPLY <<<"$(compgen -W "$choices" -- "$word")"
  [[ -n ${COMPREPLY[0]} ]] || COMPREPLY=()
}

complete -o default -F _splitmr splitmr
