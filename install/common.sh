# What the scripts in this folder share. They set `checkout` and source this file.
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

note() {
    printf 'note: %s\n' "$1" >&2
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

# The versions for which pyproject.toml asks for fastembed.
is_python_with_model() {
    "$1" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' >/dev/null 2>&1
}

# Sets `python`.
find_python() {
    fix="install it (Debian, Ubuntu: apt-get install python3; macOS: brew install python), or name it in PYTHON"
    if [ -n "${PYTHON:-}" ]; then
        python=$PYTHON
        is_recent_python "$python" || fail "PYTHON ($python) is not Python 3.11 or later" "$fix"
        return
    fi
    for suits in is_python_with_model is_recent_python; do
        for python in python3 python3.14 python3.13 python3.12 python3.11 python3.15 python; do
            "$suits" "$python" && return
        done
    done
    fail "Python 3.11 or later is not on the PATH" "$fix"
}

# make_venv VENV: unless a working one is there. Sets `venv`.
make_venv() {
    venv=$1
    require_git
    "$venv/bin/python" -m pip --version >/dev/null 2>&1 && return
    find_python
    "$python" -c 'import sys; sys.exit(sys.platform == "win32")' ||
        fail "git kyb does not run on Windows itself" "use WSL: run 'wsl --install', and install git kyb there"
    "$python" -c 'import ensurepip, venv' 2>/dev/null ||
        fail "$python cannot make a virtual environment" "Debian, Ubuntu: apt-get install python3-venv"
    "$python" -m venv --clear "$venv" || fail "cannot make $venv" "see the message above"
}

requirements() {
    "$venv/bin/python" "${checkout:?}/install/requirements.py" "$@"
}

# install_into_venv PIP-ARGUMENTS...
install_into_venv() {
    "$venv/bin/python" -m pip install --quiet --prefer-binary "$@" ||
        fail "pip could not install git kyb" "fix what it reports above, then run this again"
}

# Prints why hnswlib cannot be built here, if that can be told without trying.
missing_build_tool() {
    compiler=${CXX:-c++}
    if ! have "${compiler%% *}" && ! { [ -z "${CXX:-}" ] && have g++; }; then
        echo "there is no C++ compiler"
    elif ! "$venv/bin/python" -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' \
        2>/dev/null; then
        echo "Python's header files are missing"
    fi
}

# start_hnswlib_build REQUIREMENT: in the background, since it takes a minute.
start_hnswlib_build() {
    hnswlib_job='' hnswlib_problem='' hnswlib_wheels=$venv/hnswlib-build
    "$venv/bin/python" -c 'import hnswlib' 2>/dev/null && return
    hnswlib_problem=$(missing_build_tool)
    [ -z "$hnswlib_problem" ] || return 0
    # With a pip of its own, since the other may be upgraded meanwhile.
    {
        "$venv/bin/python" -m venv --clear "$hnswlib_wheels" &&
            "$hnswlib_wheels/bin/python" -m pip wheel --no-deps --wheel-dir "$hnswlib_wheels" "$1"
    } >"$hnswlib_wheels.log" 2>&1 &
    hnswlib_job=$!
}

# Waits for that build and installs it. Doing without hnswlib is no error.
finish_hnswlib_build() {
    if [ -n "$hnswlib_job" ]; then
        if wait "$hnswlib_job" &&
            "$venv/bin/python" -m pip install --no-deps "$hnswlib_wheels"/*.whl >>"$hnswlib_wheels.log" 2>&1; then
            rm -f "$hnswlib_wheels.log"
        else
            hnswlib_problem="its build failed (see $hnswlib_wheels.log)"
        fi
        rm -rf "$hnswlib_wheels"
    fi
    [ -z "$hnswlib_problem" ] ||
        note "hnswlib was left out, because $hnswlib_problem. It only speeds up searches of very large memories."
}
