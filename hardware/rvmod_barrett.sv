// (a * b + addend) mod m for any m, where that dividend is below m * 2^(WIDTH + 2): so for any
// words if m >= 2^(WIDTH - 2), and for any m if a factor is below it. A modulus of 0 stands for
// 2^WIDTH. Without FUSED there is no addend.
//
// The dividend's leading bits times the reciprocal of m give the quotient or one less. The unit
// holds while rvmod_reciprocal works out a reciprocal that it lacks, which depends on m alone.
module rvmod_barrett #(
    parameter int WIDTH   = 64,
    parameter int ENTRIES = 4,  // reciprocals that are remembered
    parameter bit FUSED   = 0
) (
    input  logic             clk,
    input  logic             rst,
    input  logic             in_valid,
    output logic             in_ready,
    input  logic [      1:0] op,
    input  logic [WIDTH-1:0] a,
    input  logic [WIDTH-1:0] b,
    input  logic [WIDTH-1:0] addend,
    input  logic [WIDTH-1:0] modulus,
    output logic             out_valid,
    input  logic             out_ready,
    output logic [WIDTH-1:0] result
);
    // Every rounding is downwards, and together they lose less than 1: under 0.5 from the
    // dividend's dropped bits, 0.25 from the reciprocal's, and 0.25 from the rows' low columns.
    localparam int LEADING_BITS = WIDTH + 4, RECIPROCAL_BITS = WIDTH + 5;
    localparam int ESTIMATE_ROWS = RECIPROCAL_BITS / 2 + 1, REMAINDER_ROWS = (WIDTH + 1) / 2 + 1;
    localparam int FRACTION = $clog2(ESTIMATE_ROWS) + 2, ESTIMATE_BITS = WIDTH + 1 + FRACTION;
    localparam int DROPPED = WIDTH + 6 - FRACTION;
    localparam int STAGES = 11;
    // The rows left at the ends of stages 5, 6, 8 and 9.
    localparam int CUT_5 = at_most(16, ESTIMATE_ROWS), CUT_6 = 3;
    localparam int CUT_8 = at_most(16, REMAINDER_ROWS), CUT_9 = 3;

    function automatic int at_most(int limit, int rows);
        return rows < limit ? rows : limit;
    endfunction

    typedef logic [WIDTH:0] residue_t;  // holds anything below 2 m
    typedef logic [ESTIMATE_BITS-1:0] estimate_t;

    logic advance, hold;
    logic [STAGES:1] valid;
    rvmod_handshake #(STAGES) handshake (.*);
    assign in_ready = advance;

    logic [WIDTH-1:0] moduli[1:9], addend_1, addend_2;
    logic [$clog2(WIDTH)-1:0] shift_3;
    logic [RECIPROCAL_BITS-1:0] reciprocal;
    logic [ESTIMATE_ROWS-1:0][2:0] reciprocal_digits, reciprocal_digits_4;
    rvmod_reciprocal #(WIDTH, RECIPROCAL_BITS, ENTRIES) invert (.valid_2(valid[2]), .*);
    rvmod_recode #(RECIPROCAL_BITS) recode_reciprocal (
        .b(reciprocal), .carry_in(1'b0), .digits(reciprocal_digits)
    );

    // Stages 1 to 3: the dividend's low word, and its high word with and without a carry, which
    // leaves time for the addend. Stage 4: the dividend, shifted as far as m was.
    logic [2*WIDTH:0] carries_2, sums_2, product_rows[FUSED?3:2], pair[2];
    logic [WIDTH:0] low, low_3;
    logic [WIDTH-1:0] highs[2], highs_3[2];
    logic [2*WIDTH+1:0] dividend;
    logic [LEADING_BITS-1:0] leading_4;
    residue_t lows[4:7];
    rvmod_product #(WIDTH) multiply (.*);
    always_comb begin
        product_rows[FUSED?2:0] = (2 * WIDTH + 1)'(addend_2);  // overwritten unless FUSED
        product_rows[0] = carries_2;
        product_rows[1] = sums_2;
    end
    rvmod_compress #(2 * WIDTH + 1, FUSED ? 3 : 2) accumulate (.rows(product_rows), .fewer(pair));
    rvmod_add #(WIDTH + 1, FUSED) resolve_low (
        .x({1'b0, pair[0][0+:WIDTH]}), .y({1'b0, pair[1][0+:WIDTH]}), .carry_in(1'b0), .sum(low)
    );
    for (genvar carry = 0; carry < 2; carry++) begin : resolve_high
        rvmod_add #(WIDTH) add (
            .x(pair[0][WIDTH+:WIDTH]), .y(pair[1][WIDTH+:WIDTH]), .carry_in(1'(carry)),
            .sum(highs[carry])
        );
    end
    assign dividend = {2'b00, highs_3[low_3[WIDTH]], low_3[WIDTH-1:0]};

    // Stages 5 to 7: the quotient, from the upper half of a product.
    logic [DROPPED+ESTIMATE_BITS-1:0] whole_rows[ESTIMATE_ROWS];
    estimate_t upper_rows[ESTIMATE_ROWS], most[CUT_5], most_5[CUT_5], few[CUT_6], few_6[CUT_6];
    estimate_t estimate[2], quotient;
    residue_t quotient_7;
    rvmod_booth #(LEADING_BITS, ESTIMATE_ROWS, DROPPED + ESTIMATE_BITS) select_5 (
        .a(leading_4), .digits(reciprocal_digits_4), .rows(whole_rows)
    );
    for (genvar i = 0; i < ESTIMATE_ROWS; i++) begin : upper
        assign upper_rows[i] = ESTIMATE_BITS'(whole_rows[i] >> DROPPED);
    end
    rvmod_compress #(ESTIMATE_BITS, ESTIMATE_ROWS, CUT_5) sum_5 (.rows(upper_rows), .fewer(most));
    rvmod_compress #(ESTIMATE_BITS, CUT_5, CUT_6) sum_6 (.rows(most_5), .fewer(few));
    rvmod_compress #(ESTIMATE_BITS, CUT_6) sum_7 (.rows(few_6), .fewer(estimate));
    rvmod_add #(ESTIMATE_BITS, 1) resolve_quotient (
        .x(estimate[0]), .y(estimate[1]), .carry_in(1'b0), .sum(quotient)
    );

    // Stages 8 to 10: the low bits of dividend - q m, and of that less m. Stage 11 chooses.
    residue_t booth_rows[REMAINDER_ROWS], rows[REMAINDER_ROWS+1], some[CUT_8], some_8[CUT_8];
    residue_t last[CUT_9], last_9[CUT_9], value[2], with_modulus[3], less[2], completed[2];
    logic [REMAINDER_ROWS-1:0][2:0] negated_digits;
    rvmod_recode #(WIDTH + 1) recode_modulus (
        .b({1'b1, ~moduli[7]}), .carry_in(1'b1), .digits(negated_digits)
    );
    rvmod_booth #(WIDTH + 1, REMAINDER_ROWS, WIDTH + 1) select_8 (
        .a(quotient_7), .digits(negated_digits), .rows(booth_rows)
    );
    always_comb begin
        rows[0] = lows[7];
        for (int i = 0; i < REMAINDER_ROWS; i++) rows[i+1] = booth_rows[i];
    end
    rvmod_compress #(WIDTH + 1, REMAINDER_ROWS + 1, CUT_8) sum_8 (.rows, .fewer(some));
    rvmod_compress #(WIDTH + 1, CUT_8, CUT_9) sum_9 (.rows(some_8), .fewer(last));
    rvmod_compress #(WIDTH + 1, CUT_9) sum_10 (.rows(last_9), .fewer(value));
    assign with_modulus = '{{1'b1, ~moduli[9]}, value[0], value[1]};
    rvmod_compress #(WIDTH + 1, 3) subtract (.rows(with_modulus), .fewer(less));
    assign completed = '{less[0] | 1, less[1]};  // the carries' free bit completes the negation
    rvmod_correct #(WIDTH) correct (.less(completed), .*);

    always_ff @(posedge clk) begin
        if (advance) begin
            moduli[1] <= modulus;
            for (int stage = 2; stage <= 9; stage++) moduli[stage] <= moduli[stage-1];
            {addend_1, addend_2} <= {addend, addend_1};
            low_3 <= low;
            highs_3 <= highs;
            leading_4 <= LEADING_BITS'(dividend << shift_3 >> (WIDTH - 2));
            lows[4] <= dividend[WIDTH:0];
            for (int stage = 5; stage <= 7; stage++) lows[stage] <= lows[stage-1];
            reciprocal_digits_4 <= reciprocal_digits;
            most_5 <= most;
            few_6 <= few;
            quotient_7 <= quotient[FRACTION+:WIDTH+1];
            some_8 <= some;
            last_9 <= last;
        end
    end

    wire unused = &{valid, op, quotient[FRACTION-1:0]};
endmodule
