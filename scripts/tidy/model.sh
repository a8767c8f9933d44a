# shellcheck shell=bash
# The cycle model, as one translation unit, which is checked soonest, for scripts/lint.
tracked 'model/*.cpp' | sed 's|.*|#include "'"$PWD"'/&"|' >"$generated/model.cpp"
cxx="-std=c++17 -Imodel -Iisa/include"
echo "$generated/model.cpp --config-file=.clang-tidy --checks=-bugprone-suspicious-include" \
    "--extra-arg=-Xclang --extra-arg=-analyzer-opt-analyze-headers -- $cxx"
tracked 'tests/model/*.cpp' | sed "s|\$| -- $cxx|"
