# shellcheck shell=bash
# The native library and its tests, for scripts/lint.
for shape in "5 1 64 0" "9 0 52 0" "12 0 61 2" "3 0 128 0"; do
    read -r n alpha phi levels <<<"$shape"
    echo "kernels/include/rvmod/pmns/kernel.h -- -xc $c -DPMNS_KERNEL=kernel -DPMNS_LAMBDA=2" \
        "-DPMNS_N=$n -DPMNS_ALPHA=$alpha -DPMNS_PHI_BITS=$phi -DPMNS_LEVELS=$levels"
done
tracked 'kernels/native/*.c' 'tests/native/*.c' | sed "s|\$| -- $c|"
