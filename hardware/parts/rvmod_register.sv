// One bit of a pipeline register and no logic, with a unit's ports. `rvmod synth` maps it to learn
// what a register costs, for the circuits whose registers it must estimate.
module rvmod_register (
    input  logic clk,
    input  logic rst,
    input  logic in_valid,
    output logic in_ready,
    input  logic a,
    output logic out_valid,
    input  logic out_ready,
    output logic result
);
    assign {in_ready, out_valid} = '0;
    always_ff @(posedge clk) if (out_ready) result <= a;

    wire unused = &{rst, in_valid};
endmodule
