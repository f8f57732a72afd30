#!/usr/bin/env bash
# Prints the notices of all that a release contains. Usage: notices.sh NAME_OF_THE_SOURCE_ARCHIVE
set -euo pipefail
. "$(dirname "$0")/manylinux.sh"

heading() { printf '\n\n======== %s ========\n\n' "$1"; }

summary='' texts=''
while read -r package kind licence name; do
    if [ "$kind" = source ]; then
        source=$("$root/packaging/source.sh" "$package" $suite)
        version=$(dpkg-parsechangelog -l "$source/debian/changelog" -S Version)
        notice=("$source/debian/copyright")
    else
        "$root/scripts/need" "$package" >&2
        version=$(dpkg-query -W -f '${Version}' "$package")
        notice=("/usr/share/doc/$package/copyright")
        # Debian's notice is of the plugins that come with DPF, and leaves CLAP out.
        [ "$package" != dpf-source ] || notice=(/usr/share/dpf/LICENSE "$root/packaging/clap-notice.txt")
    fi
    summary+=$(printf '  %-28s %-19s %s %s' "$name" "$licence" "$package" "$version")$'\n'
    texts+=$(heading "$name" && cat "${notice[@]}")
done < <(grep -v '^#' "$root/packaging/contents.txt")

cat <<END
Leeward is under the Apache License 2.0. Its released programs contain these works, each under its
own licence. The last two columns name the package of Debian (https://sources.debian.org) that has
the source, with all changes made to it; pybind11 alone is built from its newest release on PyPI.

$summary
They also contain parts of GCC's runtime libraries, under the GCC Runtime Library Exception.

FFmpeg and LAME
---------------
The command and the Python module use libraries of FFmpeg (https://ffmpeg.org), under the GNU Lesser
General Public License 2.1, and LAME (https://lame.sourceforge.io), under the GNU Library General
Public License 2. Both licences are at the end of this file. The plugins and libleeward use neither.

You may change these libraries, link Leeward with your versions, and reverse engineer it to debug
your changes. $1, which is offered beside this release, holds their exact
source, Leeward's, and the scripts that build and link them; its docs/install.md says how. If you
pass this release on, offer that archive with it.

FFmpeg is in part the work of the Independent JPEG Group. It was configured so, with no part that is
only under the GPL:

$(tail -n +2 "$prefix/share/ffmpeg/configured.txt" | sed "s,$release/,,g; s/^/  /")

Most notices below are Debian's, for whole source packages. So they also name files that are not in
this release, and what they say of Debian's own binaries does not apply to it.
$texts
END
for licence in Apache-2.0 MPL-2.0 LGPL-2 LGPL-2.1; do
    heading "$licence" && cat "/usr/share/common-licenses/$licence"
done
