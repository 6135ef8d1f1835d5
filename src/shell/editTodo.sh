# Git's editor for the to-do list of a rebase. Accepting the list unseen would report success for doing nothing.

# An editor that the command itself chose.
case $GIT_CONFIG_PARAMETERS in *sequence.editor*) editor=$(git config sequence.editor) ;; esac
[ "${GIT_EDITOR:-true}" = true ] || editor=${editor:-$GIT_EDITOR}
[ -n "$editor" ] && exec sh -c "$editor \"\$@\"" editor "$@"

if [ -t 0 ]; then
  for editor in vi nano; do command -v $editor >/dev/null && exec $editor "$@"; done
fi

# With --autosquash or --exec, git has already made the edit.
grep -Eq '^(fixup|squash|exec) ' "$1" && exit 0

echo "hint: this rebase needs its to-do list edited. Run it with interactive: true, or script the edit:" >&2
echo "hint:   GIT_SEQUENCE_EDITOR='sed -i.bak 2s/pick/fixup/' git rebase -i ..." >&2
exit 1
