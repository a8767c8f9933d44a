// result = left x right, plus the previous cycle's result if `accumulate`, modulo 2^WIDTH - offset.
// Requires (offset + 1)^2 <= 2^WIDTH. The factors may be any words; the result is fully reduced.
// These are stages 2 to 6 of a rower. Stage 1 is its operand registers.
module rvmod_rower_arithmetic #(
    parameter int WIDTH = 17,
    parameter int OFFSET_BITS = 8
) (
    input  logic                   clk,
    input  logic [      WIDTH-1:0] left,
    input  logic [      WIDTH-1:0] right,
    input  logic [OFFSET_BITS-1:0] offset,
    input  logic                   accumulate,
    output logic [      WIDTH-1:0] result
);
    localparam int FOLDED_BITS = WIDTH + OFFSET_BITS;

    // Requires a value below twice the modulus.
    function automatic logic [WIDTH-1:0] reduce(input logic [WIDTH:0] value,
                                                input logic [OFFSET_BITS-1:0] c);
        logic [WIDTH:0] wrapped;
        wrapped = value + (WIDTH + 1)'(c);
        return wrapped[WIDTH] ? wrapped[WIDTH-1:0] : value[WIDTH-1:0];
    endfunction

    logic [2*WIDTH-1:0] product;
    logic [FOLDED_BITS-1:0] folded;
    logic [WIDTH:0] folded_twice;
    logic [WIDTH-1:0] reduced, addend;
    // The base may change from one cycle to the next, so the offset travels with its operation.
    logic [OFFSET_BITS-1:0] offset_2, offset_3, offset_4, offset_5;
    logic [5:2] accumulates;

    assign addend = accumulates[5] ? result : '0;

    always_ff @(posedge clk) begin
        product <= left * right;
        folded <= FOLDED_BITS'(product[WIDTH-1:0]) + product[2*WIDTH-1:WIDTH] * offset_2;
        folded_twice <= {1'b0, folded[WIDTH-1:0]} + folded[FOLDED_BITS-1:WIDTH] * offset_3;
        reduced <= reduce(folded_twice, offset_4);
        result <= reduce({1'b0, reduced} + {1'b0, addend}, offset_5);

        {offset_5, offset_4, offset_3, offset_2} <= {offset_4, offset_3, offset_2, offset};
        accumulates <= {accumulates[4:2], accumulate};
    end
endmodule
