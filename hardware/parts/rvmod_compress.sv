// A carry-save tree: fewer rows with the same sum, modulo 2^BITS. Each row of full adders takes
// the three oldest rows, and the newest of them passes through one XOR gate where the others pass
// through two. So rows that arrive late belong at the end.
module rvmod_compress #(
    parameter int BITS     = 128,
    parameter int ROWS_IN  = 3,
    parameter int ROWS_OUT = 2
) (
    input  logic [BITS-1:0] rows [ ROWS_IN],
    output logic [BITS-1:0] fewer[ROWS_OUT]
);
    localparam int ADDERS = ROWS_IN - ROWS_OUT;

    always_comb begin
        logic [BITS-1:0] queue[ROWS_IN+2*ADDERS];
        for (int i = 0; i < ROWS_IN; i++) queue[i] = rows[i];
        for (int i = 0; i < ADDERS; i++) begin
            logic [BITS-1:0] x, y, z;
            x = queue[3*i];
            y = queue[3*i+1];
            z = queue[3*i+2];
            queue[ROWS_IN+2*i] = (x & y | (x | y) & z) << 1;
            queue[ROWS_IN+2*i+1] = (x ^ y) ^ z;
        end
        for (int i = 0; i < ROWS_OUT; i++) fewer[i] = queue[3*ADDERS+i];
    end
endmodule
