// (a + b) mod m for op 0, and (a - b) mod m for op 1, where a and b are below m. A modulus of 0
// stands for 2^WIDTH. If m is within an eighth below 2^(WIDTH - 1) or 2^WIDTH, as in a residue
// system, the operands need not be reduced: the sum or difference may be from -m to 4 m - 1.
//
// The top bits give a quotient from -1 to 2 that is right or one too small.
module rvmod_addmod #(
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
    typedef logic [WIDTH:0] residue_t;  // holds anything below 2 m

    logic advance;
    logic [2:1] valid;
    rvmod_handshake #(2) handshake (.hold(1'b0), .*);
    assign in_ready = advance;

    logic subtracting, near_half, near_whole, raise, lower_once, lower_twice;
    logic [1:0] a_top, b_top;
    logic [2:0] quarters;  // of 2^WIDTH in the sum, less at most 2
    assign subtracting = op[0];
    assign near_half = modulus[WIDTH-1-:4] == 4'b0111;
    assign near_whole = modulus[WIDTH-1-:3] == 3'b111;
    assign {a_top, b_top} = {a[WIDTH-1-:2], b[WIDTH-1-:2]};
    assign quarters = 3'(a_top) + 3'(b_top);
    assign raise = subtracting && !(a_top > b_top);
    assign lower_twice = !subtracting && near_half && quarters[2];
    assign lower_once = subtracting ? near_half && a_top == 3 && b_top == 0
        : near_half && quarters[2:1] == 1 || near_whole && quarters[2];

    // Each row of adders leaves its lowest carry free, for the 1 that completes a negation.
    residue_t m, other, exact[2], step, lowered;
    assign m = residue_t'(modulus);
    assign other = subtracting ? ~residue_t'(b) : residue_t'(b);
    assign exact[0] = (residue_t'(a) & other) << 1 | residue_t'(subtracting);
    assign exact[1] = residue_t'({1'b0, a ^ b}) ^ {(WIDTH + 1) {subtracting}};
    assign step = (raise ? m : '0) | (lower_once ? ~m : '0) | (lower_twice ? ~(m << 1) : '0);
    assign lowered = residue_t'(lower_once || lower_twice);

    residue_t with_modulus[3], exact_less[2], with_step[3], less_with_step[3];
    residue_t stepped[2], stepped_less[2], value[2], less[2];
    assign with_modulus = '{~m, exact[0], exact[1]};
    assign with_step = '{exact[0], exact[1], step};
    assign less_with_step = '{exact_less[0] | 1, exact_less[1], step};
    rvmod_compress #(WIDTH + 1, 3) subtract (.rows(with_modulus), .fewer(exact_less));
    rvmod_compress #(WIDTH + 1, 3) step_value (.rows(with_step), .fewer(stepped));
    rvmod_compress #(WIDTH + 1, 3) step_less (.rows(less_with_step), .fewer(stepped_less));
    assign value = '{stepped[0] | lowered, stepped[1]};
    assign less = '{stepped_less[0] | lowered, stepped_less[1]};
    rvmod_correct #(WIDTH, 2) correct (.*);

    wire unused = &{valid, op[1], addend, quarters[0]};
endmodule
