/* Spike's memory begins at 0x80000000. The stack is lowest, so that overflowing it traps. */
ENTRY(_start)
SECTIONS {
    . = 0x80800000;
    rvmod_stack_top = .;
    .text : { *(.text.start) *(.text .text.*) }
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
    . = ALIGN(4096);
    .htif : { *(.htif) }
    . = ALIGN(4096);
    .data : { *(.data .data.*) __global_pointer$ = . + 0x800; *(.sdata .sdata.*) }
    .bss : { *(.sbss .sbss.* .bss .bss.* COMMON) }
}
