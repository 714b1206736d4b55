#compdef tacit
# The build fills in `names`, the commands, and `flags`, those of the typed one.
local -a names flags
# @TABLES@
if ((CURRENT == 2)) || [[ $words[2] == help ]]; then
    _describe command names
else
    shift words
    ((CURRENT--))
    _arguments -S $flags '*:file:_files'
fi
