// The multiplier with the multiply-add instructions. For the product P of a and b, op gives
//   0  its low word (mul)     2  (P mod 2^DIGIT_BITS) + addend (maddlo)
//   1  its high word (mulhu)  3  (P >> DIGIT_BITS) + addend (maddhi)
module rvmod_multiply_add #(
    parameter int WIDTH      = 64,
    parameter int DIGIT_BITS = 57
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
    logic [4:1] valid;
    rvmod_handshake #(4) handshake (.hold(1'b0), .*);
    assign in_ready = advance;

    logic [2*WIDTH:0] carries_2, sums_2, product;
    logic [WIDTH-1:0] part, part_3, sum, addend_1, addend_2, addend_3;
    logic [1:0] op_1, op_2;
    rvmod_product #(WIDTH) multiply (.*);
    rvmod_add #(2 * WIDTH + 1) resolve (.x(carries_2), .y(sums_2), .carry_in(1'b0), .sum(product));
    rvmod_add #(WIDTH) accumulate (.x(part_3), .y(addend_3), .carry_in(1'b0), .sum);

    always_comb begin
        unique case (op_2)
            2'd0: part = product[0+:WIDTH];
            2'd1: part = product[WIDTH+:WIDTH];
            2'd2: part = WIDTH'(product[0+:DIGIT_BITS]);
            2'd3: part = product[DIGIT_BITS+:WIDTH];
        endcase
    end

    always_ff @(posedge clk) begin
        if (advance) begin
            {op_1, op_2} <= {op, op_1};
            {addend_1, addend_2, addend_3} <= {op[1] ? addend : '0, addend_1, addend_2};
            part_3 <= part;
            result <= sum;
        end
    end

    wire unused = &{valid, modulus, product[2*WIDTH]};
endmodule
