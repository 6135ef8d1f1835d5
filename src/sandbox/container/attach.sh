# Holds a new terminal until it is needed, then becomes the program that the engine has left in the folder $1.
printf '\033]7798;%s\007' "$$"
read -r _ && cd "$1" && . ./launch
