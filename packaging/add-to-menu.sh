#!/bin/sh
# Put the stand-alone ltbias in this folder into your applications menu. --remove takes it out.
set -eu
here=$(dirname -- "$(readlink -f -- "$0")")
menu=${XDG_DATA_HOME:-$HOME/.local/share}/applications

case "$*" in
"") ;;
--remove)
    rm -f -- "$menu/ltbias.desktop"
    echo "ltbias is out of your applications menu. Your profiles are untouched."
    exit
    ;;
*)
    echo "Usage: $0 [--remove]" >&2
    exit 2
    ;;
esac

if [ ! -x "$here/ltbias" ]; then
    echo "There is no ltbias program in $here. Run the copy of this script beside it." >&2
    exit 1
fi
# Desktops disagree on how these are escaped in a command.
case $here in
*[\"\`\$\\%=]* | *[[:cntrl:]]*)
    printf '%s\n' "A menu can't start a program in $here." \
        "Move the folder to a place with none of \" \` \$ \\ % = in its name." >&2
    exit 1
    ;;
esac

mkdir -p -- "$menu"
{
    grep -v -e '^Exec=' -e '^Icon=' -- "$here/ltbias.desktop"
    printf 'Exec="%s/ltbias"\nIcon=%s/ltbias.png\n' "$here" "$here"
} >"$menu/ltbias.desktop"
echo "ltbias is in your applications menu. If you move this folder, run this again."
