// Whether each group of bits in a sum generates a carry, and whether it passes one on. A tree of
// its own finds a sign sooner than an adder does, whose gates also drive all the other carries.
module rvmod_lookahead #(
    parameter  int BITS   = 64,
    parameter  int GROUP  = BITS,  // a power of two, or all
    localparam int GROUPS = (BITS + GROUP - 1) / GROUP
) (
    input  logic [  BITS-1:0] generates,
    input  logic [  BITS-1:0] passes,
    output logic [GROUPS-1:0] group_generates,
    output logic [GROUPS-1:0] group_passes
);
    localparam int PADDED = GROUPS * GROUP;

    always_comb begin
        logic [PADDED-1:0] g, p;
        g = PADDED'(generates);
        p = PADDED'({{GROUP{1'b1}}, passes});
        // Only the gates that a group's top bit depends on are kept.
        for (int span = 1; span < GROUP; span *= 2) begin
            g |= p & g << span;
            p &= p << span | ~({PADDED{1'b1}} << span);
        end
        for (int i = 0; i < GROUPS; i++) begin
            group_generates[i] = g[GROUP*i+GROUP-1];
            group_passes[i] = p[GROUP*i+GROUP-1];
        end
    end
endmodule
