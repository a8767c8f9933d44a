// x + y + carry_in, modulo 2^BITS, on a parallel-prefix network: Han and Carlson's, or with
// DENSE, Kogge and Stone's, which has twice the gates and one level fewer. The carries use x | y,
// which is ready sooner than the x ^ y of a synthesis tool's adders.
module rvmod_add #(
    parameter int BITS  = 64,
    parameter bit DENSE = 0
) (
    input  logic [BITS-1:0] x,
    input  logic [BITS-1:0] y,
    input  logic            carry_in,
    output logic [BITS-1:0] sum
);
    localparam logic [BITS-1:0] IN_TREE = DENSE ? '1 : BITS'({BITS{2'b10}});

    always_comb begin
        logic [BITS-1:0] generates, passes;
        passes = x | y;
        generates = x & y | passes & BITS'(carry_in);
        for (int span = 1; span < BITS; span *= 2) begin
            generates |= IN_TREE & passes & generates << span;
            passes &= ~IN_TREE | passes << span;
        end
        generates |= ~IN_TREE & passes & generates << 1;
        sum = (x ^ y) ^ BITS'({generates, carry_in});
    end
endmodule
