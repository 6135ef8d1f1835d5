# Leads the terminal's session and outlives the shell, so that the shell's exit status follows all its output,
# and so that children left behind keep their terminal. Arguments: a token, then the shell's command line.
token=$1
shift

# Handled rather than ignored, since the shell would inherit the ignoring.
trap : INT QUIT TERM USR1 USR2 TSTP

# Without noflsh, ctrl+c discards output that has not been read yet.
command -p stty sane -ixon noflsh iutf8 2>/dev/null

exec 3>&2 2>/dev/null
(exec "$@" 2>&3 3>&-)
status=$?

# The shell may have left this process in the terminal's background.
trap '' TTOU
printf '\033]7799;%s;gone;%s\007' "$token" "$status"

while kill -STOP $$; do :; done
