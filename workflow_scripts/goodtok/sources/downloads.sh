#!/bin/sh
# Fills a mirror for goodtok with what downloads.tsv, beside this script, lists. It needs only curl and coreutils.
# Run it again after a break. A gated hub model needs HF_TOKEN.
set -uf
mirror=${1:?give the folder to fill, as in: sh downloads.sh mirror}
list=$(dirname -- "$0")/downloads.tsv
[ -f "$list" ] || { echo "$list is missing: copy it along with this script" >&2; exit 1; }
case $mirror in /*) ;; *) mirror=./$mirror ;; esac

# FILE CHECKSUM
is_intact() {
    case ${#2} in
        40) found=$(sha1sum < "$1") ;;
        64) found=$(sha256sum < "$1") ;;
        *) return 0 ;;
    esac
    [ "${found%% *}" = "$2" ] || { echo "$1: the checksum is ${found%% *}, expected $2" >&2; return 1; }
}

# ADDRESS FILE CHECKSUM. A file gets its name only when it is whole.
get() {
    [ -e "$2" ] && { is_intact "$2" "$3"; return; }
    # Only a checksum would notice a beginning that is of another version.
    [ "$3" = - ] && rm -f "$2.partial"
    echo "$1"
    # On its standard input, the token stays out of the list of processes.
    type=$(printf '%s\n' "$header" | curl --fail --location --globoff --progress-bar --retry 5 --continue-at - \
        --header @- --user-agent "$agent" --create-dirs --write-out '%{content_type}' \
        --output "$2.partial" --url "$1")
    case $?,$type in
        0,text/html*) echo "$1 gave a web page, not the file" >&2 ;;
        0,*) is_intact "$2.partial" "$3" && mv "$2.partial" "$2" && return ;;
        33,*) ;; # The server cannot resume.
        *) return 1 ;;
    esac
    rm -f "$2.partial"
    return 1
}

# Its list of checksums gives its date, which goodtok reads from the link.
get_dump() {
    read -r listing archive agent <<END
$details
END
    sums=${file%/*}/${listing##*/}
    if get "$listing" "$sums" - && entry=$(grep -E -e '-[0-9]{8}-pages-articles\.xml\.bz2$' "$sums"); then
        name=${entry##* }
        date=${name%-pages-*}
        get "${listing%/*/*}/${date##*-}/$name" "${file%/*}/$name" "${entry%% *}" &&
            { [ -e "$file" ] || ln -sf "$name" "$file"; }
    else
        rm -f "$sums"
        get "$address" "$file" - || { [ "$archive" != - ] && get "$archive" "$file" -; }
    fi
}

# Its folder appears with the last of its files, since goodtok would take it for a whole one.
get_part() {
    draft=$mirror/.parts/${place%/*}
    get "$address" "$draft/${place##*/}" "$sha256" || return
    for name in $details; do
        [ -e "$draft/$name" ] || return 0
    done
    mkdir -p "${file%/*/*}" && mv "$draft" "${file%/*}"
}

# The hub is asked once, so that vocabulary and weights come from the same commit.
get_hub() {
    read -r hub revision patterns <<END
$details
END
    header=${HF_TOKEN:+Authorization: Bearer $HF_TOKEN}
    host=${address%/"$hub"/tree/*}
    answer=$mirror/.hub/$hub/${address##*/}.json
    get "$host/api/models/$hub/revision/${address##*/}" "$answer" - || return
    commit=$(grep -oE '"sha": *"[0-9a-f]{40}"' "$answer" | head -n 1 | cut -d '"' -f 4)
    # goodtok would take a folder that lacks some files for a whole one.
    draft=$mirror/.hub/$hub/$commit/$place
    for name in $(grep -oE '"rfilename": *"[^"]*"' "$answer" | cut -d '"' -f 4); do
        case $name in
            *..*) continue ;;
            pytorch_model.bin) grep -qE '"rfilename": *"model\.safetensors"' "$answer" && continue ;;
        esac
        for pattern in $patterns; do
            case $name in $pattern) get "$host/$hub/resolve/$commit/$name" "$draft/$name" - || return ;; esac
        done
    done
    mkdir -p "${file%/*}" && mv "$draft" "$file" &&
        printf '{"hub": "%s", "revision": "%s", "commit": "%s"}\n' "$hub" "$revision" "$commit" > "$file.source.json"
}

failed=0
while IFS=$(printf '\t') read -r kind place address sha256 details; do
    file=$mirror/$place agent=goodtok-bot header=
    case $kind in
        file) get "$address" "$file" "$sha256" ;;
        dump) get_dump ;;
        part) [ -e "${file%/*}" ] || get_part ;;
        hub) [ -e "$file" ] || get_hub ;;
        manual) [ -e "$file" ] || echo "Get $file by hand. $details" ;;
    esac || { echo "FAILED: $place" >&2; failed=$((failed + 1)); }
done < "$list"
[ $failed = 0 ] || { echo "The mirror is not complete. Failed downloads: $failed" >&2; exit 1; }
echo "Copy $mirror to the study's machine, and set mirror to that folder."
