#!/bin/sh
# Adds SubsetLab, where it now stands, to this user's applications menu, makes it open .subsetlab files, and links the
# `subsetlab` command. With --remove, takes all that back.
set -eu
here=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/subsetlab.desktop
icon=$data/icons/hicolor/scalable/apps/subsetlab.svg
file_type=$data/mime/packages/subsetlab.xml
link=$HOME/.local/bin/subsetlab

# pip and pipx put a command of the same name there.
link_is_ours() { [ "$(basename "$(readlink "$link")")" = subsetlab-cli ]; }

case ${1:-} in
"")
    mkdir -p "$(dirname "$entry")" "$(dirname "$icon")" "$(dirname "$file_type")" "$(dirname "$link")"
    install -m 644 "$here/desktop/subsetlab.svg" "$icon"
    install -m 644 "$here/desktop/subsetlab.xml" "$file_type"
    # A desktop entry escapes twice: once for the quotes, and once more as any of its values.
    quoted=$(printf %s "$here/SubsetLab" | sed -e 's/["`$\\]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
    { grep -v '^Exec=' "$here/desktop/subsetlab.desktop"; printf 'Exec="%s" %%f\n' "$quoted"; } >"$entry"
    if link_is_ours || [ ! -e "$link" ]; then
        ln -sf "$here/subsetlab-cli" "$link"
    else
        echo "$link is another program, and was left as it is."
    fi
    outcome="SubsetLab is in your applications menu. Run this again if you move its folder."
    ;;
--remove)
    rm -f "$entry" "$icon" "$file_type"
    if link_is_ours; then rm "$link"; fi
    outcome="SubsetLab is no longer in your applications menu. Its folder and your projects are untouched."
    ;;
*)
    echo "Usage: $0 [--remove]" >&2
    exit 2
    ;;
esac

# A system without these tools has no desktop that reads their indexes.
if command -v update-mime-database >/dev/null && [ -d "$data/mime/packages" ]; then
    update-mime-database "$data/mime"
fi
if command -v update-desktop-database >/dev/null && [ -d "$data/applications" ]; then
    update-desktop-database "$data/applications"
fi
echo "$outcome"
