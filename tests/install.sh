#!/bin/sh
# Usage: install.sh OLDEST_PYTHON NEWEST_PYTHON
# The newest builds the sdist, and the wheel from it. Each then runs the demo with no extras, from
# that wheel and from a git URL.
set -eu
project=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
git clone -q "$project" "$scratch/clone"
cd "$scratch"

"$2" -m venv builder
builder/bin/pip install -q build
builder/bin/python -m build --outdir dist clone >build.log 2>&1 || { cat build.log; exit 1; }

for python in "$1" "$2"; do
    for source in dist/*.whl "git+file://$scratch/clone"; do
        "$python" -m venv --clear user
        user/bin/pip install -q "$source"
        (export PATH="$scratch/user/bin:$PATH" && cd clone && sh examples/demo.sh >/dev/null)
        # A wheel from a newer Python must count references as an older one expects.
        user/bin/python -c '
from tfidf_c import Index
index = Index()
index.add(["tea"])
hit = index.search("tea")[0]
assert not any(hit == None for _ in range(100_000))'
        echo "ok: $(user/bin/python -V), $source"
    done
done
