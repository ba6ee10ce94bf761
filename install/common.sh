# What install/quickstart and install/test share. They set `checkout` and source this file.
# shellcheck shell=sh

# Otherwise hnswlib is built for this very processor, and a cached build crashes on another.
export HNSWLIB_NO_NATIVE=1
# Without debugging symbols it builds in two thirds of the time.
export CPPFLAGS="${CPPFLAGS:-} -g0"
export PIP_DISABLE_PIP_VERSION_CHECK=1

step() {
    printf '\n== %s\n' "$1"
}

fail() {
    printf 'error: %s\nhint: %s\n' "$1" "$2" >&2
    exit 1
}

have() {
    command -v "$1" >/dev/null 2>&1
}

require_git() {
    fix="install git 2.31 or later (Debian, Ubuntu: apt-get install git; macOS: brew install git)"
    have git || fail "git is not on the PATH" "$fix"
    version=$(git --version)
    version=${version#git version }
    major=${version%%.*}
    minor=${version#*.}
    minor=${minor%%[!0-9]*}
    [ $((major * 1000 + minor)) -ge 2031 ] || fail "git $version is too old" "$fix"
}

is_recent_python() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' >/dev/null 2>&1
}

# Sets `python`.
find_python() {
    fix="install it (Debian, Ubuntu: apt-get install python3; macOS: brew install python), or name it in PYTHON"
    if [ -n "${PYTHON:-}" ]; then
        python=$PYTHON
        is_recent_python "$python" || fail "PYTHON ($python) is not Python 3.11 or later" "$fix"
        return
    fi
    for python in python3 python3.14 python3.13 python3.12 python3.11 python; do
        is_recent_python "$python" && return
    done
    fail "Python 3.11 or later is not on the PATH" "$fix"
}

# hnswlib comes as source only.
require_build_tools() {
    compiler=${CXX:-c++}
    have "${compiler%% *}" || { [ -z "${CXX:-}" ] && have g++; } ||
        fail "there is no C++ compiler, which hnswlib needs" \
            "Debian, Ubuntu: apt-get install g++; Fedora: dnf install gcc-c++; macOS: xcode-select --install"
    "$1" -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' 2>/dev/null ||
        fail "Python's headers are missing, which hnswlib needs" \
            "Debian, Ubuntu: apt-get install python3-dev; Fedora: dnf install python3-devel"
}

# make_venv VENV: unless a working one is there. Sets `venv`.
make_venv() {
    venv=$1
    require_git
    if ! "$venv/bin/python" -m pip --version >/dev/null 2>&1; then
        find_python
        "$python" -c 'import ensurepip, venv' 2>/dev/null ||
            fail "$python cannot make a virtual environment" "Debian, Ubuntu: apt-get install python3-venv"
        require_build_tools "$python"
        "$python" -m venv --clear "$venv" || fail "cannot make $venv" "see the message above"
    elif ! "$venv/bin/python" -c 'import hnswlib' 2>/dev/null; then
        require_build_tools "$venv/bin/python"
    fi
}

# install_into_venv PIP-ARGUMENTS...
install_into_venv() {
    step "Installing into $venv (the first time takes a minute or two)"
    "$venv/bin/python" -m pip install --quiet "$@" ||
        fail "pip could not install git kyb" "mend what it reports above, then run this again"
}
