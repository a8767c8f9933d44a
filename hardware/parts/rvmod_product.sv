// The first two stages of every unit that multiplies: a * b as two rows, modulo 2^(2 WIDTH + 1).
module rvmod_product #(
    parameter int WIDTH = 64
) (
    input  logic             clk,
    input  logic             advance,
    input  logic [WIDTH-1:0] a,
    input  logic [WIDTH-1:0] b,
    output logic [2*WIDTH:0] carries_2,
    output logic [2*WIDTH:0] sums_2
);
    localparam int BITS = 2 * WIDTH + 1, ROWS = WIDTH / 2 + 1;
    localparam int CUT = ROWS < 15 ? ROWS : 15;  // rows left after stage 1, which balances the two

    logic [BITS-1:0] rows[ROWS], some[CUT], some_1[CUT], pair[2];
    logic [ROWS-1:0][2:0] digits;
    rvmod_recode #(WIDTH) recode (.b, .carry_in(1'b0), .digits);
    rvmod_booth #(WIDTH, ROWS, BITS) select (.a, .digits, .rows);
    rvmod_compress #(BITS, ROWS, CUT) first (.rows, .fewer(some));
    rvmod_compress #(BITS, CUT, 2) second (.rows(some_1), .fewer(pair));

    always_ff @(posedge clk) begin
        if (advance) begin
            some_1 <= some;
            carries_2 <= pair[0];
            sums_2 <= pair[1];
        end
    end
endmodule
