// All of Xmodarith for every input, on one adder: op 0 is mulmod, 1 addmod and 2 submod, and a
// modulus of 0 stands for 2^WIDTH. It multiplies a bit a cycle, then divides the double word a
// bit a cycle without restoring. Every operation takes 3 * WIDTH + 4 cycles.
module rvmod_iterative #(
    parameter int WIDTH = 64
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
    typedef logic [WIDTH+1:0] signed_t;

    // At most one phase is on, and none while the unit is empty. Division leaves the remainder
    // doubled, and perhaps negative, which the last two phases mend.
    logic multiplying, turning, dividing, halving, restoring, busy;
    logic [$clog2(3*WIDTH+1)-1:0] cycle;
    logic start;
    assign busy = multiplying || turning || dividing || halving || restoring;
    assign in_ready = !busy && (!out_valid || out_ready);
    assign start = in_valid && in_ready;

    // While multiplying, `low` gives up the multiplier's bits as it takes the product's, and `high`
    // is the multiplicand. While dividing, the two are the dividend. A sum is a + 1 * b.
    signed_t total, term, next, wide_divisor;
    logic [WIDTH-1:0] high, low, divisor;
    logic divisor_is_zero, carry_in;
    assign wide_divisor = {1'b0, divisor_is_zero, divisor};
    rvmod_add #(WIDTH + 2) add (.x(total), .y(term), .carry_in, .sum(next));
    assign result = total[WIDTH:1];

    // While dividing, the two sides have opposite signs, so a carry means a remainder from 0 up.
    logic positive, unused_passes;
    logic [WIDTH:0] generates, passes;
    assign passes = (WIDTH + 1)'(total | term);
    assign generates = (WIDTH + 1)'(total & term) | passes & (WIDTH + 1)'(carry_in);
    rvmod_lookahead #(WIDTH) sign (
        .generates(generates[WIDTH:1] | passes[WIDTH:1] & WIDTH'(generates[0])),
        .passes(passes[WIDTH:1]), .group_generates(positive), .group_passes(unused_passes)
    );

    logic last_product, last_quotient;
    assign last_product = multiplying && int'(cycle) == WIDTH - 1;
    assign last_quotient = dividing && int'(cycle) == 3 * WIDTH;

    // The next term, for each sign of the remainder, which is from -m to m - 1. That sign is the
    // last signal to settle, so it makes the last choice.
    signed_t if_negative, if_positive, first_term, other_term;
    logic subtracts;
    assign first_term = op[1] ? ~signed_t'(b) : op[0] || a[0] ? signed_t'(b) : '0;
    assign other_term = in_ready ? first_term
        : (turning || halving) && total[WIDTH+1] ? wide_divisor
        : turning ? ~wide_divisor : multiplying && low[1] ? signed_t'(high) : '0;
    assign subtracts = dividing && !last_quotient;
    assign if_negative = subtracts ? wide_divisor : other_term;
    assign if_positive = subtracts ? ~wide_divisor : other_term;

    always_ff @(posedge clk) begin
        multiplying <= !rst && (start || multiplying && !last_product);
        turning <= !rst && last_product;
        dividing <= !rst && (turning || dividing && !last_quotient);
        halving <= !rst && last_quotient;
        restoring <= !rst && halving;
        out_valid <= !rst && (restoring || out_valid && !out_ready);
        cycle <= in_ready ? '0 : cycle + 1'b1;

        term <= positive ? if_positive : if_negative;
        carry_in <= in_ready ? op[1] : turning ? !total[WIDTH+1] : subtracts && positive;
        divisor_is_zero <= divisor == 0;

        // Only `total` must outlast its phase, since it holds the result.
        if (in_ready) divisor <= modulus;
        high <= in_ready ? b : multiplying ? high
            : {turning ? total[WIDTH-2:0] : high[WIDTH-2:0], low[WIDTH-1]};
        low <= in_ready ? (op == 0 ? a : '0) : multiplying ? {next[0], low[WIDTH-1:1]} : low << 1;
        if (multiplying || halving) total <= {next[WIDTH+1], next[WIDTH+1:1]};
        else if (dividing || restoring) total <= {next[WIDTH:0], high[WIDTH-1]};
        else if (turning) total <= {{(WIDTH + 1) {total[WIDTH+1]}}, total[WIDTH-1]};
        else if (in_ready) total <= op == 0 ? '0 : signed_t'(a);
    end

    wire unused = &addend;
endmodule
