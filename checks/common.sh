# Sourced by each check. It leaves a clone of the last commit in $work/clone, and removes $work at the end.
set -euo pipefail
project=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
git clone --quiet "$project" "$work/clone"

# A demo of 3 classes and 60 steps, for checks that only need it to run.
small=(--config steps=60 "datasets={demo: {generate: {classes: 3, per_class: 12}}}")

scores() { cut -d, -f2-9 "$1"; }
