// The valid bits of a pipeline whose stages all move together. It takes an operation every cycle
// until a result waits at its end, or the unit asks to hold.
module rvmod_handshake #(
    parameter int STAGES = 3
) (
    input  logic            clk,
    input  logic            rst,
    input  logic            hold,
    input  logic            in_valid,
    output logic            out_valid,
    input  logic            out_ready,
    output logic            advance,   // enables every pipeline register
    output logic [STAGES:1] valid      // of each stage's register
);
    assign out_valid = valid[STAGES] && !hold;
    assign advance = (out_ready || !valid[STAGES]) && !hold;

    always_ff @(posedge clk) begin
        if (rst) valid <= '0;
        else if (advance) valid <= STAGES'({valid, in_valid});
    end
endmodule
