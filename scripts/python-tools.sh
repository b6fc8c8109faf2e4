# shellcheck shell=bash

# Usage: python_tools REQUIREMENTS FOLDER
# Installs those packages in the folder, unless it has them already, and puts them first on the PATH.
python_tools() {
    local python=python3 programs=$PWD/$2/bin
    if [ "${OS:-}" = Windows_NT ]; then
        python=python programs=$PWD/$2/Scripts
    fi
    if ! cmp -s "$1" "$2/requirements.txt"; then
        $python -m venv --clear "$2"
        "$programs/python" -m pip install --quiet --no-deps --requirement "$1"
        cp "$1" "$2/requirements.txt"
    fi
    export PATH=$programs:$PATH
}
