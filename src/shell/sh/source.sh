# Stands in for `.`, to keep the text of a sourced file: the shell cannot print the functions that it defines.

# Arguments: the count of the caller's own arguments, those arguments, then what was given to `.`.
__ae_source() {
  { __ae_aside __ae_prepare_source "$@"; eval "$__ae_arguments"; } 2>/dev/null
  . "$__ae_file"
}

# Sets __ae_file, and __ae_arguments to a command that leaves the arguments that the file should see.
__ae_prepare_source() {
  __ae_count=$1
  shift "$(($1 + 1))"
  __ae_arguments="\\shift $((__ae_count + 2))"
  case $1 in --) shift; __ae_arguments="\\shift $((__ae_count + 3))" ;; esac
  __ae_file=$1
  if command [ "$#" -le 1 ]; then
    __ae_arguments=
    while command [ "$__ae_count" -gt 0 ]; do
      __ae_arguments="\"\${$((__ae_count + 1))}\" $__ae_arguments" __ae_count=$((__ae_count - 1))
    done
    __ae_arguments="\\set -- $__ae_arguments"
  fi
  __ae_in_subshell || __ae_find_source "$1" "${PATH-}:"
}

__ae_find_source() {
  case $1 in */*) set -- "$1" '' ;; esac
  while command [ -n "$2" ] && ! command [ -f "${2%%:*}/$1" ]; do set -- "$1" "${2#*:}"; done
  set -- "${2:+${2%%:*}/}$1"
  # Reading anything but a file would use it up.
  if command [ -f "$1" ]; then __ae_copy_source <"$1" >>"$__ae_dir/state"; fi
}

__ae_copy_source() {
  command printf '\000source\000'
  while IFS= command read -r __ae_line || command [ -n "$__ae_line" ]; do
    command printf '%s\n' "$__ae_line"
    case $__ae_line in *'('*')'* | *function\ *) __ae_consider_line "$__ae_line" ;; esac
  done
  command printf '\000'
}

# Takes each word that precedes `()` or follows `function`.
__ae_consider_line() {
  case $1 in *function\ *) __ae_name=${1#*function }; __ae_consider "${__ae_name%%[!A-Za-z0-9_-]*}" ;; esac
  while :; do
    case $1 in *'('*) ;; *) return ;; esac
    set -- "${1#*\(}" "${1%%\(*}"
    case $1 in ')'* | ' )'*) ;; *) continue ;; esac
    __ae_name=${2%"${2##*[! 	]}"}
    __ae_consider "${__ae_name##*[!A-Za-z0-9_-]}"
  done
}
