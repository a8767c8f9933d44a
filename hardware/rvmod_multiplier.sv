// The yardstick: a full product in three stages, of which op 0 gives the low word (mul) and
// op 1 the high word (mulhu).
module rvmod_multiplier #(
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
    logic advance;
    logic [3:1] valid;
    rvmod_handshake #(3) handshake (.hold(1'b0), .*);
    assign in_ready = advance;

    logic [2*WIDTH:0] carries_2, sums_2, product;
    logic high_1, high_2;
    rvmod_product #(WIDTH) multiply (.*);
    rvmod_add #(2 * WIDTH + 1) resolve (.x(carries_2), .y(sums_2), .carry_in(1'b0), .sum(product));

    always_ff @(posedge clk) begin
        if (advance) begin
            high_1 <= op[0];
            high_2 <= high_1;
            result <= high_2 ? product[WIDTH+:WIDTH] : product[0+:WIDTH];
        end
    end

    wire unused = &{valid, op[1], addend, modulus, product[2*WIDTH]};
endmodule
