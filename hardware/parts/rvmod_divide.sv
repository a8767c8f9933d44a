// Unsigned division as an array of subtractors, a row for each bit of the dividend. It serves the
// circuits that `rvmod synth` writes from a meaning. The divisor must not be 0.
module rvmod_divide #(
    parameter int DIVIDEND_BITS = 32,
    parameter int DIVISOR_BITS  = 16
) (
    input  logic [DIVIDEND_BITS-1:0] dividend,
    input  logic [ DIVISOR_BITS-1:0] divisor,
    output logic [DIVIDEND_BITS-1:0] quotient,
    output logic [ DIVISOR_BITS-1:0] remainder
);
    always_comb begin
        logic [DIVISOR_BITS:0] shifted, less;
        remainder = '0;
        for (int i = DIVIDEND_BITS - 1; i >= 0; i--) begin
            shifted = {remainder, dividend[i]};
            less = shifted - {1'b0, divisor};
            quotient[i] = !less[DIVISOR_BITS];
            remainder = DIVISOR_BITS'(quotient[i] ? less : shifted);
        end
    end
endmodule
