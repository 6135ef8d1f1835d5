# Runs one command at the top level. The shell's script is many copies of this, joined into a single line:
# with no loop there is nothing for a stray `break` to leave, and no alias can reach what is already parsed.
set --;
__ae_begin;
# Through `command`, an error ends the command and not the shell.
# The redirections change nothing, but make the shell undo the command's own afterwards.
command eval "$__ae_command" <>"$__ae_input" 2>&1 >&2 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-;
{ __ae_finish "$?"; } >/dev/null 2>&1 || exit "$__ae_status" <>"$__ae_input";
