# shellcheck shell=bash
# Our additions to Spike, for scripts/lint.
# Those to gem5 are left out: they compile only against headers that a gem5 build generates.
spike=$(echo .venv/lib/python*/site-packages/riscv/data/include)
[ ! -d "$spike" ] || for file in toolchain-patches/spike/*.cc; do
    echo "$file -- -std=c++20 -isystem $generated -Iisa/include -isystem $spike/riscv" \
        "-isystem $spike -idirafter $spike/fesvr -isystem $spike/softfloat"
done
