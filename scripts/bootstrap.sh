# Sourced by the other scripts. `bootstrap [EXTRA]` makes .venv hold the package and that extra's
# dependencies at the versions in constraints.txt, and sets $root and $python. It prints only to stderr.

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd -P)
python=$root/.venv/bin/python

fail() {
    echo "error: $1" >&2
    exit 1
}

supported() {
    "$1" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))' 2>/dev/null
}

find_python() {
    if [[ -n ${PYTHON:-} ]]; then
        supported "$PYTHON" || fail "PYTHON=$PYTHON is not Python 3.11, 3.12 or 3.13"
        echo "$PYTHON"
        return
    fi
    local candidate
    for candidate in python3 python3.13 python3.12 python3.11 python; do
        if supported "$candidate"; then
            echo "$candidate"
            return
        fi
    done
    fail "no Python 3.11, 3.12 or 3.13 on PATH; install one, or set PYTHON to its path"
}

bootstrap() {
    local extra=${1:-} base wanted
    local stamp=$root/.venv/installed-${extra:-runtime}
    # The install is editable, so it also goes stale when the checkout moves.
    wanted="$(cat "$root/constraints.txt" "$root/pyproject.toml" | cksum) $root"
    if [[ -x $python && -f $stamp && $(<"$stamp") == "$wanted" ]]; then
        return
    fi
    if ! supported "$python" || ! "$python" -m pip --version >/dev/null 2>&1; then
        base=$(find_python) || exit 1
        "$base" -m venv --clear "$root/.venv" >&2 ||
            fail "could not create $root/.venv; on Debian or Ubuntu, install python3-venv"
    fi
    echo "Installing the pinned dependencies into $root/.venv; this takes a minute or two, once." >&2
    # Stamps of other pins no longer describe .venv, and ours is written only after a whole install.
    local other
    for other in "$root"/.venv/installed-*; do
        [[ -f $other && $(<"$other") == "$wanted" ]] || rm -f "$other"
    done
    (cd "$root" && "$python" -m pip install --quiet --disable-pip-version-check \
        --constraint constraints.txt --editable ".${extra:+[$extra]}") >&2 ||
        fail "the install failed, for the reason above; run the same command to try again"
    echo "$wanted" | tee "$root/.venv/installed-runtime" >"$stamp"
}
