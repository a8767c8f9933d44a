# Times generated kernels for the tuner, which puts before this: `rounds`, the macro `calls`, and
# the words `factor` and `result`. It writes the result, and then the last round's cycles.
    .dword 0

    .macro call_kernel name
    lla a0, result
    mv a1, a0
    lla a2, factor
    call \name
    .endm

    .option norelax
    .text
    .p2align 6
    .globl _start
_start:
    li s0, rounds
1:  rdcycle s1
    calls
    rdcycle t0
    addi s0, s0, -1
    bnez s0, 1b

    sub t0, t0, s1
    sd t0, result_end, t1
    li a0, 1
    lla a1, result
    lla a2, result_end + 8
    sub a2, a2, a1
    li a7, 64 # write
    ecall
    li a0, 0
    li a7, 93 # exit
    ecall
