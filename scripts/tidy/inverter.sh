# shellcheck shell=bash
# The inverter's bench, for scripts/lint. Making its header is also Verilator's lint of the circuit.
circuit=(-Wall --top-module rvmod_inverter -y hardware/inverter hardware/inverter/*_pkg.sv
    hardware/inverter/rvmod_inverter.sv)
verilator --lint-only "${circuit[@]}" -GCHANNELS=2 -GWIDTH=64 -GHALVINGS=2 >&2
verilator --lint-only "${circuit[@]}" -GCHANNELS=32 -GOFFSET_BITS=9 -GHALVINGS=5 >&2
verilator --cc --trace --prefix Vtop --Mdir "$generated/inverter" "${circuit[@]}" >&2
verilated=$(verilator --getenv VERILATOR_ROOT)/include
echo "hardware/inverter/bench.cpp -- -std=c++17 -DVM_TRACE=1 -isystem $generated/inverter" \
    "-isystem $verilated -isystem $verilated/vltstd"
