// One channel: a memory of registers and constants, a six-stage multiply-accumulate, a link of
// the ring that carries digits between channels, and two comparators.
module rvmod_rower #(
    parameter int WIDTH = 17,
    parameter int OFFSET_BITS = 8,
    parameter int ADDRESS_BITS = 6,
    parameter int QUOTIENT_BITS = 4
) (
    input logic clk,

    // verilator lint_off UNUSEDSIGNAL
    input rvmod_inverter_op_pkg::op_t op,  // its addresses are wide enough for the largest memory
    // verilator lint_on UNUSEDSIGNAL
    input logic [QUOTIENT_BITS-1:0] quotient,
    output logic [WIDTH-1:0] result,

    input logic                    host_writes,
    input logic [             2:0] host_action,
    input logic [ADDRESS_BITS-1:0] host_address,
    input logic [       WIDTH-1:0] host_word,

    input  logic             turn_ring,
    input  logic [WIDTH-1:0] neighbour_result,
    input  logic [WIDTH-1:0] neighbour_ring,
    output logic [WIDTH-1:0] ring,

    // Whether an operation's left factor equals each of the words that the next one addresses.
    output logic equals_left,
    output logic equals_right
);
    import rvmod_inverter_map_pkg::*;
    import rvmod_inverter_op_pkg::*;

    logic [WIDTH-1:0] memory[2**ADDRESS_BITS];
    logic [WIDTH-1:0] left_word, right_word, left, right, stored;
    logic [OFFSET_BITS-1:0] first_offset, second_offset, offset;
    logic [ADDRESS_BITS-1:0] store_address;
    logic host_stores, accumulate;

    assign left_word = memory[op.left_address[ADDRESS_BITS-1:0]];
    assign right_word = memory[op.right_address[ADDRESS_BITS-1:0]];

    assign host_stores = host_writes && host_action == SET_WORD;
    assign store_address = op.to_memory ? op.result_address[ADDRESS_BITS-1:0] : host_address;
    assign stored = op.to_memory ? result : host_word;

    always_ff @(posedge clk) begin
        if (op.to_memory || host_stores) memory[store_address] <= stored;
        if (host_writes && host_action == SET_FIRST_OFFSET)
            first_offset <= host_word[OFFSET_BITS-1:0];
        if (host_writes && host_action == SET_SECOND_OFFSET)
            second_offset <= host_word[OFFSET_BITS-1:0];
    end

    always_ff @(posedge clk) begin
        case (op.left_source)
            FROM_MEMORY: left <= left_word;
            FROM_RESULT: left <= result;
            FROM_RING: left <= ring;
            FROM_COX: left <= WIDTH'(quotient);
        endcase
        right <= op.right_is_result ? result : right_word;
        offset <= op.second_base ? second_offset : first_offset;
        accumulate <= op.accumulate;
    end

    rvmod_rower_arithmetic #(
        .WIDTH(WIDTH),
        .OFFSET_BITS(OFFSET_BITS)
    ) arithmetic (
        .clk,
        .left,
        .right,
        .offset,
        .accumulate,
        .result
    );

    always_ff @(posedge clk) begin
        if (op.to_ring) ring <= neighbour_result;
        else if (turn_ring) ring <= neighbour_ring;

        equals_left  <= left == left_word;
        equals_right <= left == right_word;
    end
endmodule
