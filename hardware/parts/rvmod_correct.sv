// The last two registers of a reduction, and the stage between them. `value` is two rows whose sum,
// modulo 2^(WIDTH + 1), is below twice the modulus, and `less` is two whose sum is that less the
// modulus. The sign of `less` must fan out to a whole word, so work on it starts a stage early.
module rvmod_correct #(
    parameter int WIDTH = 64,
    parameter int GROUP = 4   // bits whose carry is found in the earlier stage
) (
    input  logic             clk,
    input  logic             advance,
    input  logic [  WIDTH:0] value  [2],
    input  logic [  WIDTH:0] less   [2],
    output logic [WIDTH-1:0] result
);
    localparam int GROUPS = (WIDTH + GROUP - 1) / GROUP;

    logic [WIDTH-1:0] value_rows[2], less_rows[2], value_sum, less_sum;
    logic [GROUPS-1:0] group_generates, group_passes, generates, passes;
    logic top, carry, unused_passes;
    rvmod_lookahead #(WIDTH, GROUP) start (
        .generates(WIDTH'(less[0] & less[1])), .passes(WIDTH'(less[0] | less[1])), .*
    );
    rvmod_lookahead #(GROUPS) finish (.group_generates(carry), .group_passes(unused_passes), .*);
    rvmod_add #(WIDTH) add (.x(value_rows[0]), .y(value_rows[1]), .carry_in(1'b0), .sum(value_sum));
    rvmod_add #(WIDTH) add_less (
        .x(less_rows[0]), .y(less_rows[1]), .carry_in(1'b0), .sum(less_sum)
    );

    always_ff @(posedge clk) begin
        if (advance) begin
            value_rows <= '{WIDTH'(value[0]), WIDTH'(value[1])};
            less_rows <= '{WIDTH'(less[0]), WIDTH'(less[1])};
            {generates, passes} <= {group_generates, group_passes};
            top <= less[0][WIDTH] ^ less[1][WIDTH];
            result <= top ^ carry ? value_sum : less_sum;
        end
    end
endmodule
