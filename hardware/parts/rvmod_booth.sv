// Rows whose sum, modulo 2^BITS, is a times the number that rvmod_recode gave these digits for.
module rvmod_booth #(
    parameter int A_BITS = 64,
    parameter int ROWS   = 33,  // at least 2
    parameter int BITS   = 128
) (
    input  logic [A_BITS-1:0]      a,
    input  logic [  ROWS-1:0][2:0] digits,
    output logic [  BITS-1:0]      rows  [ROWS]
);
    for (genvar i = 0; i < ROWS; i++) begin : row
        logic negative, twice, once;
        logic [A_BITS:0] multiple;
        assign {negative, twice, once} = digits[i];
        assign multiple = ({(A_BITS + 1) {once}} & {1'b0, a} | {(A_BITS + 1) {twice}} & {a, 1'b0})
            ^ {(A_BITS + 1) {negative}};

        // The prefixes add up to every row's sign extension. The 1 that completes a negation
        // goes below the next row; the last digit is never negative.
        if (i == 0) begin : first
            assign rows[i] = BITS'({!negative, negative, negative, multiple});
        end else if (i < ROWS - 1) begin : middle
            assign rows[i] = BITS'({1'b1, !negative, multiple, 1'b0, digits[i-1][2]}) << 2 * i - 2;
        end else begin : last
            assign rows[i] = BITS'({{BITS{1'b1}}, multiple, 1'b0, digits[i-1][2]}) << 2 * i - 2;
        end
    end
endmodule
