#!/usr/bin/env bash
# Installs a wheel and a git URL, each in a new environment, and uses them outside the checkout: read-only, and without
# loading libGL. It downloads the pretrained model.
source "$(dirname "$0")/common.sh"
python -m pip wheel --quiet --no-deps --wheel-dir "$work/wheels" "$work/clone"
python=$(python -c 'import sys; print(sys._base_executable)')

# Root may write anywhere, unless it gives that right up.
unprivileged=()
[[ $(id -u) != 0 ]] || unprivileged=(setpriv --bounding-set -dac_override --inh-caps -dac_override)

for source in "$work"/wheels/*.whl "git+file://$work/clone"; do
    place=$(mktemp -d -p "$work")
    "$python" -m venv "$place/env"
    "$place/env/bin/pip" install --quiet "$TORCH" "$source"
    chmod -R a-w "$place/env"
    mkdir "$place/here"
    cd "$place/here"
    shapeseek() {
        env PATH=/usr/bin:/bin XDG_CACHE_HOME="$place/cache" HF_HOME="${HF_HOME:-$HOME/.cache/huggingface}" \
            "${unprivileged[@]}" "$place/env/bin/shapeseek" "$@"
    }

    shapeseek run --quiet rules progress host "${small[@]}"
    scores results/demo.csv
    printf 'rigid_dataset: demo\n' >config.yaml
    shapeseek run results/regression.csv --quiet rules progress host "${small[@]}"
    scores results/regression.csv

    parts=$(find results/demo/meshes -name test -print -quit)
    LD_DEBUG=files LD_DEBUG_OUTPUT="$place/loaded" shapeseek index "$parts" -o parts.index
    shapeseek query parts.index "$(find "$parts/../train" -name '*.off' -print -quit)" -k 2
    if grep -lE 'file=lib(GL|EGL|X11)\.' "$place"/loaded.*; then exit 1; fi
    [[ $(find "$place/cache" -name '*.nbi') && ! $(find "$place/env" -name '*.nbi') ]]
    echo "$source: passed"
done
