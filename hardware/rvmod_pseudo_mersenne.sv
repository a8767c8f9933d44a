// (a * b + addend) mod m for m = 2^k - c, where k is WIDTH or WIDTH - 1 and c is from 1 to
// 2^OFFSET_BITS. The other operands may hold any value. Without FUSED there is no addend.
//
// Folding twice would put three multiplications in a row. Here the quotient is estimated as
// P / 2^k + P c / 2^2k, for the product P. The second term needs only the factors' top bits, so
// it is worked out beside P. The estimate is the quotient or one less, and only the low bits of
// P - q m = P + q c - q 2^k are then needed. All stays in carry-save form until the last stage.
module rvmod_pseudo_mersenne #(
    parameter int WIDTH       = 64,
    parameter int OFFSET_BITS = 13,  // from 2 to (WIDTH - 5) / 2
    parameter bit FUSED       = 0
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
    // Every rounding is downwards, and together they lose less than 1: under 0.25 from a's top
    // bits, 0.25 from the rows of b c, and 0.35 from the rows of the estimate.
    localparam int A_BITS = OFFSET_BITS + 4;
    localparam int GUARD = 8, SCALED_BITS = OFFSET_BITS + GUARD;  // of b c / 2^WIDTH
    localparam int FRACTION = 6, ESTIMATE_BITS = WIDTH + 1 + FRACTION;
    localparam int DROPPED = A_BITS + GUARD - 2 - FRACTION;
    localparam int TERM_ROWS = A_BITS / 2 + 1, FOLD_ROWS = OFFSET_BITS / 2 + 1;
    localparam int PRODUCT_ROWS = FUSED ? 3 : 2;
    // The rows left at the ends of stages 1, 2 and 4.
    localparam int SCALED_CUT = 3, TERM_CUT = TERM_ROWS, FOLD_CUT = FOLD_ROWS < 6 ? FOLD_ROWS : 6;

    typedef logic [WIDTH:0] residue_t;  // holds anything below 2 m
    typedef logic [ESTIMATE_BITS-1:0] estimate_t;
    typedef struct packed {
        logic full;  // k is WIDTH
        logic [OFFSET_BITS-1:0] less_one;  // c - 1
    } offset_t;

    logic advance;
    logic [6:1] valid;
    rvmod_handshake #(6) handshake (.hold(1'b0), .*);
    assign in_ready = advance;

    logic [2*WIDTH:0] carries_2, sums_2;
    rvmod_product #(WIDTH) multiply (.a(b), .b(a), .*);  // b has the most loads, so is not recoded

    // Stage 1, beside the product: b c / 2^WIDTH.
    offset_t offset, offset_1, offset_2, offset_3;
    logic [A_BITS-1:0] a_top;
    logic [TERM_ROWS-1:0][2:0] a_digits, a_digits_1;
    logic [WIDTH-1:0] addend_1, addend_2;
    logic [SCALED_BITS-1:0] b_top, scaled_rows[OFFSET_BITS+1], scaled[SCALED_CUT];
    logic [SCALED_BITS-1:0] scaled_1[SCALED_CUT], scaled_pair[2];
    assign offset = '{full: modulus[WIDTH-1], less_one: ~modulus[OFFSET_BITS-1:0]};
    assign a_top = A_BITS'(a >> (WIDTH - A_BITS)) >> (offset.full ? 2 : 0);
    assign b_top = SCALED_BITS'({b, SCALED_BITS'(0)} >> WIDTH);
    rvmod_recode #(A_BITS) recode_top (.b(a_top), .carry_in(1'b0), .digits(a_digits));
    always_comb begin
        scaled_rows[0] = b_top >> OFFSET_BITS;
        for (int i = 0; i < OFFSET_BITS; i++)
            scaled_rows[i+1] = offset.less_one[i] ? b_top >> (OFFSET_BITS - i) : '0;
    end
    rvmod_compress #(SCALED_BITS, OFFSET_BITS + 1, SCALED_CUT) scale (
        .rows(scaled_rows), .fewer(scaled)
    );

    // Stage 2, beside the product: that times a's top bits.
    estimate_t term_rows[2*TERM_ROWS], term[TERM_CUT], term_2[TERM_CUT];
    rvmod_compress #(SCALED_BITS, SCALED_CUT) finish_scaling (.rows(scaled_1), .fewer(scaled_pair));
    for (genvar half = 0; half < 2; half++) begin : second_term
        logic [DROPPED+ESTIMATE_BITS-1:0] rows[TERM_ROWS];
        rvmod_booth #(SCALED_BITS, TERM_ROWS, DROPPED + ESTIMATE_BITS) select (
            .a(scaled_pair[half]), .digits(a_digits_1), .rows
        );
        for (genvar i = 0; i < TERM_ROWS; i++) begin : row
            assign term_rows[2*i+half] = ESTIMATE_BITS'(rows[i] >> DROPPED);
        end
    end
    rvmod_compress #(ESTIMATE_BITS, 2 * TERM_ROWS, TERM_CUT) sum_term (
        .rows(term_rows), .fewer(term)
    );

    // Stage 3: the estimate and the product's low bits, as two rows each.
    logic [2*WIDTH:0] product_rows[PRODUCT_ROWS];
    estimate_t estimate_rows[TERM_CUT+PRODUCT_ROWS], estimate[2], estimate_3[2];
    residue_t low_rows[PRODUCT_ROWS], low[2], low_3[2];
    logic [FOLD_ROWS-1:0][2:0] c_digits, c_digits_3;
    rvmod_recode #(OFFSET_BITS) recode_c (
        .b(offset_2.less_one), .carry_in(1'b1), .digits(c_digits)
    );
    always_comb begin
        product_rows[PRODUCT_ROWS-1] = (2 * WIDTH + 1)'(addend_2);  // overwritten unless FUSED
        product_rows[0] = carries_2;
        product_rows[1] = sums_2;
        for (int i = 0; i < TERM_CUT; i++) estimate_rows[i] = term_2[i];
        for (int i = 0; i < PRODUCT_ROWS; i++) begin
            low_rows[i] = product_rows[i][WIDTH:0];
            estimate_rows[TERM_CUT+i] = ESTIMATE_BITS'(
                product_rows[i] >> (offset_2.full ? WIDTH - FRACTION : WIDTH - FRACTION - 1));
        end
    end
    rvmod_compress #(ESTIMATE_BITS, TERM_CUT + PRODUCT_ROWS) sum_estimate (
        .rows(estimate_rows), .fewer(estimate)
    );
    rvmod_compress #(WIDTH + 1, PRODUCT_ROWS) sum_low (.rows(low_rows), .fewer(low));

    // Stage 4: P + q c for each row's whole part. The fractions may carry one more into q.
    residue_t fold_rows[2+2*FOLD_ROWS], fold[FOLD_CUT], fold_4[FOLD_CUT];
    for (genvar half = 0; half < 2; half++) begin : folding
        residue_t rows[FOLD_ROWS];
        rvmod_booth #(WIDTH + 1, FOLD_ROWS, WIDTH + 1) select (
            .a(estimate_3[half][FRACTION+:WIDTH+1]), .digits(c_digits_3), .rows
        );
        assign fold_rows[half] = low_3[half];
        for (genvar i = 0; i < FOLD_ROWS; i++) begin : row
            assign fold_rows[2+2*i+half] = rows[i];
        end
    end
    rvmod_compress #(WIDTH + 1, 2 + 2 * FOLD_ROWS, FOLD_CUT) sum_fold (
        .rows(fold_rows), .fewer(fold)
    );

    // The rest of the remainder, for q and for q + 1: c for each unit that the rows lack, and
    // -q 2^k, which reaches only the top two bits.
    logic [FRACTION+1:0] bottom;
    logic carried;
    residue_t c, rest[2], rest_4[2];
    assign bottom = estimate_3[0][FRACTION+1:0] + estimate_3[1][FRACTION+1:0];
    assign carried = bottom[FRACTION] ^ estimate_3[0][FRACTION] ^ estimate_3[1][FRACTION];
    assign c = residue_t'(offset_3.less_one) + 1'b1;
    assign rest[0] = wrapped(bottom[FRACTION+:2], offset_3.full) | (carried ? c : '0);
    assign rest[1] = wrapped(bottom[FRACTION+:2] + 1'b1, offset_3.full) | c << carried;

    function automatic residue_t wrapped(logic [1:0] quotient, logic full);
        return {full ? {quotient[0], 1'b0} : -quotient, (WIDTH - 1)'(0)};
    endfunction

    // Stage 5: the two candidates, as two rows each. Stage 6 chooses.
    residue_t common[2], value[2], less[2], with_rest[2][3];
    rvmod_compress #(WIDTH + 1, FOLD_CUT) sum_common (.rows(fold_4), .fewer(common));
    assign with_rest = '{'{rest_4[0], common[0], common[1]}, '{rest_4[1], common[0], common[1]}};
    rvmod_compress #(WIDTH + 1, 3) sum_value (.rows(with_rest[0]), .fewer(value));
    rvmod_compress #(WIDTH + 1, 3) sum_less (.rows(with_rest[1]), .fewer(less));
    rvmod_correct #(WIDTH) correct (.*);

    always_ff @(posedge clk) begin
        if (advance) begin
            {offset_1, offset_2, offset_3} <= {offset, offset_1, offset_2};
            {addend_1, addend_2} <= {addend, addend_1};
            a_digits_1 <= a_digits;
            c_digits_3 <= c_digits;
            scaled_1 <= scaled;
            term_2 <= term;
            estimate_3 <= estimate;
            low_3 <= low;
            fold_4 <= fold;
            rest_4 <= rest;
        end
    end

    wire unused = &{valid, op, modulus[WIDTH-2:OFFSET_BITS], bottom[FRACTION-1:0]};
endmodule
