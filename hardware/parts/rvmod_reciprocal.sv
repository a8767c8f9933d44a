// The side of rvmod_barrett's first four stages that deals with the modulus. It shifts m left
// until its top bit is set, to give d, and finds 2^(WIDTH + BITS - 1) / d, at most 1 too small.
//
// For d = 2^WIDTH - c with a small c that is 1 followed by c, so the moduli of residue systems
// cost nothing. Others are remembered in a table. For a new one, `hold` stops the pipeline for
// BITS + 1 cycles while a divider finds a bit a cycle, and the oldest entry is replaced.
module rvmod_reciprocal #(
    parameter int WIDTH   = 64,
    parameter int BITS    = WIDTH + 5,
    parameter int ENTRIES = 4  // at least 2
) (
    input  logic                     clk,
    input  logic                     rst,
    input  logic                     advance,
    input  logic                     valid_2,
    input  logic [        WIDTH-1:0] modulus,
    output logic                     hold,
    output logic [$clog2(WIDTH)-1:0] shift_3,
    output logic [         BITS-1:0] reciprocal   // in stage 4
);
    localparam int SHIFT_BITS = $clog2(WIDTH);
    localparam int EXTRA = BITS - WIDTH - 1;
    localparam int NEAR_BITS = (WIDTH - 1 - EXTRA) / 2;  // so that c^2 2^EXTRA <= d

    typedef logic [WIDTH-1:0] word_t;

    // Stage 1: count the leading zeros, as a tree that halves the candidates at each level.
    logic [SHIFT_BITS-1:0] zeros[2**SHIFT_BITS], shift_1, shift_2;
    word_t modulus_1, divisor_2, divisor_3;
    always_comb begin
        logic [2**SHIFT_BITS-1:0] any;
        any = '0;
        for (int i = 0; i < WIDTH; i++) any[i] = modulus[WIDTH-1-i];
        for (int i = 0; i < 2 ** SHIFT_BITS; i++) zeros[i] = SHIFT_BITS'(i);
        for (int span = 1; span < 2 ** SHIFT_BITS; span *= 2) begin
            for (int i = 0; i < 2 ** SHIFT_BITS; i += 2 * span) begin
                zeros[i] = any[i] ? zeros[i] : zeros[i+span];
                any[i] |= any[i+span];
            end
        end
    end

    // Stage 3: look d up. For a modulus of 0 any reciprocal will do.
    word_t keys[ENTRIES];
    logic [BITS-2:0] stored[ENTRIES], found;  // without the leading 1
    logic [ENTRIES-1:0] filled, oldest, matching, entry_3;
    logic near, near_3, missing;
    for (genvar i = 0; i < ENTRIES; i++) begin : compare
        assign matching[i] = filled[i] && keys[i] == divisor_2;
    end
    assign near = &divisor_2[WIDTH-1:NEAR_BITS] || !divisor_2[WIDTH-1];
    assign missing = valid_2 && !near && matching == 0;

    // Stage 4: read it.
    logic [NEAR_BITS:0] offset;
    assign offset = {1'b0, ~divisor_3[NEAR_BITS-1:0]} + 1'b1;
    always_comb begin
        found = near_3 ? (BITS - 1)'(offset) << EXTRA : '0;
        for (int i = 0; i < ENTRIES; i++) found |= entry_3[i] ? stored[i] : '0;
    end
    assign reciprocal = {1'b1, found};

    // The divider. Its first step gives the leading 1, which then falls out of the entry.
    word_t remainder;
    word_t complement;  // of 2 * remainder + 1 - d
    logic falls_short, unused_passes;
    logic [$clog2(BITS+1)-1:0] step;
    logic quotient_bit;
    rvmod_add #(WIDTH) subtract (
        .x(~{remainder[WIDTH-2:0], 1'b1}), .y(divisor_3), .carry_in(1'b0), .sum(complement)
    );
    rvmod_lookahead #(WIDTH) compare_remainder (
        .generates(~remainder & divisor_3 >> 1), .passes(~remainder | divisor_3 >> 1),
        .group_generates(falls_short), .group_passes(unused_passes)
    );

    always_ff @(posedge clk) begin
        if (advance) begin
            {shift_1, shift_2, shift_3} <= {zeros[0], shift_1, shift_2};
            modulus_1 <= modulus;
            divisor_2 <= modulus_1 << shift_1;
            divisor_3 <= divisor_2;
            near_3 <= near;
            entry_3 <= missing ? oldest : matching;
        end

        step <= hold ? step + 1'b1 : '0;
        if (hold && !falls_short) remainder <= ~complement;
        else remainder <= hold ? {remainder[WIDTH-2:0], 1'b1} : '1 >> 1;
        quotient_bit <= !falls_short;
        for (int i = 0; i < ENTRIES; i++) begin
            if (hold && entry_3[i]) begin
                keys[i] <= divisor_3;
                stored[i] <= {stored[i][BITS-3:0], quotient_bit};
            end
        end

        if (rst) begin
            hold <= 1'b0;
            filled <= '0;
            oldest <= 1;
        end else if (advance) begin
            hold <= missing;
        end else if (hold && int'(step) == BITS) begin
            hold <= 1'b0;
            filled <= filled | oldest;
            oldest <= {oldest[ENTRIES-2:0], oldest[ENTRIES-1]};
        end
    end
endmodule
