// b + carry_in as radix-4 Booth digits from -2 to 2, each as {negative, twice, once}.
module rvmod_recode #(
    parameter  int BITS   = 64,
    localparam int DIGITS = BITS / 2 + 1
) (
    input  logic [  BITS-1:0]      b,
    input  logic                   carry_in,
    output logic [DIGITS-1:0][2:0] digits
);
    logic [2*DIGITS:0] padded;
    assign padded = (2 * DIGITS + 1)'({b, carry_in});

    for (genvar i = 0; i < DIGITS; i++) begin : digit
        logic [2:0] window;
        assign window = padded[2*i+:3];
        assign digits[i] = {window[2], window == 3'b011 || window == 3'b100, ^window[1:0]};
    end
endmodule
