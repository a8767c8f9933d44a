# shellcheck shell=bash
# All other C, which runs on the simulators, for scripts/lint.
tracked '*.c' ':!kernels/rns' ':!kernels/native' ':!tests' ':!experiments/studies/witnesses' | sed "s|\$| -- $riscv|"
