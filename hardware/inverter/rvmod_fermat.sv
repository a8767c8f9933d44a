// The controller of Fermat's inversion. It runs the host's program of Montgomery products, an
// addition chain for P - 2, in a time that does not depend on the operand.
//
// A value has residues in the first base and digits in the second. In a base extension each rower
// starts with its own digit and takes the others' as the ring turns. The first extension is left
// uncorrected (Bajard and Imbert), and the second takes its quotient from the cox.
module rvmod_fermat #(
    parameter int CHANNELS = 12,
    parameter int PRODUCTS = 287,
    localparam int LINE_BITS = 3 * rvmod_inverter_map_pkg::VALUE_BITS + 1
) (
    input logic clk,
    input logic rst,

    input logic                        set_product,
    input logic [$clog2(PRODUCTS)-1:0] host_address,
    input logic [       LINE_BITS-1:0] host_line,

    input  logic start,
    output logic done,
    output logic no_inverse,

    output rvmod_inverter_op_pkg::op_t next_op,
    input logic equals_left
);
    import rvmod_inverter_map_pkg::*;
    import rvmod_inverter_op_pkg::*;

    localparam int TICK_BITS = $clog2(2 * CHANNELS + 4 * STAGES);

    // When each part of a product begins. Each begins as soon as its operand leaves the rowers.
    localparam logic [TICK_BITS-1:0] FIRST_PRODUCT = 0;
    localparam logic [TICK_BITS-1:0] SECOND_PRODUCT = TICK_BITS'(STAGES - 1);
    localparam logic [TICK_BITS-1:0] QUOTIENT = TICK_BITS'(STAGES);
    localparam logic [TICK_BITS-1:0] DIVISION = TICK_BITS'(2 * STAGES - 1);
    localparam logic [TICK_BITS-1:0] EXTEND = TICK_BITS'(2 * STAGES);
    localparam logic [TICK_BITS-1:0] EXTEND_BACK = TICK_BITS'(3 * STAGES + CHANNELS - 1);
    localparam logic [TICK_BITS-1:0] CORRECTION = EXTEND_BACK + TICK_BITS'(CHANNELS);
    localparam logic [TICK_BITS-1:0] LAST_TICK = CORRECTION + TICK_BITS'(STAGES - 1);

    typedef enum logic [1:0] {
        IDLE,
        ENTER,  // turns the operand's second residues into digits
        MULTIPLY,
        LEAVE  // hands over the result, and compares it with zero
    } state_e;

    state_e state;
    logic [TICK_BITS-1:0] tick;
    logic [LINE_BITS-1:0] lines[PRODUCTS];
    logic [LINE_BITS-1:0] fetched, line;
    logic [$clog2(PRODUCTS)-1:0] line_number;
    logic [VALUE_BITS-1:0] to, left, right, previous;
    logic [8:0] table_address;
    logic last, has_previous, extending;

    assign {last, to, left, right} = line;
    assign no_inverse = equals_left;

    always_comb begin
        next_op = '0;
        if (state == ENTER) begin
            next_op.left_address = OPERAND + 1'b1;
            next_op.right_address = SECOND_DIGIT_OF_ONE;
            next_op.second_base = 1'b1;
            next_op.to_memory = tick == TICK_BITS'(STAGES);
            next_op.result_address = OPERAND + 1'b1;
        end else if (state == LEAVE) begin
            next_op.left_source = FROM_RESULT;
            next_op.left_address = ZERO;
            next_op.to_ring = tick == '0;
        end else if (state == MULTIPLY) begin
            case (tick)
                FIRST_PRODUCT: begin  // the previous product is only now leaving the rowers
                    if (has_previous && left == previous) next_op.left_source = FROM_RESULT;
                    next_op.left_address = 9'({left, 1'b0});
                    next_op.right_is_result = has_previous && right == previous;
                    next_op.right_address = 9'({right, 1'b0});
                    next_op.to_memory = has_previous;
                    next_op.result_address = 9'({previous, 1'b0});
                end
                SECOND_PRODUCT: begin
                    next_op.left_address  = 9'({left, 1'b1});
                    next_op.right_address = 9'({right, 1'b1});
                    next_op.second_base   = 1'b1;
                end
                QUOTIENT: begin
                    next_op.left_source   = FROM_RESULT;
                    next_op.right_address = QUOTIENT_FACTOR;
                end
                DIVISION: begin
                    next_op.left_source   = FROM_RESULT;
                    next_op.right_address = PRODUCT_FACTOR;
                    next_op.second_base   = 1'b1;
                end
                EXTEND: begin
                    next_op.left_source = FROM_RESULT;
                    next_op.right_address = table_address;
                    next_op.second_base = 1'b1;
                    next_op.accumulate = 1'b1;
                    next_op.to_ring = 1'b1;
                end
                EXTEND_BACK: begin
                    next_op.left_source = FROM_RESULT;
                    next_op.right_address = table_address;
                    next_op.to_memory = 1'b1;
                    next_op.result_address = 9'({to, 1'b1});
                    next_op.to_cox = 1'b1;
                    next_op.to_ring = 1'b1;
                end
                CORRECTION: begin
                    next_op.left_source = FROM_COX;
                    next_op.right_address = MINUS_SECOND_RANGE;
                    next_op.accumulate = 1'b1;
                end
                default: begin
                    if (extending) begin
                        next_op.left_source = FROM_RING;
                        next_op.right_address = table_address;
                        next_op.second_base = tick < EXTEND_BACK;
                        next_op.accumulate = 1'b1;
                    end
                end
            endcase
        end
    end

    always_ff @(posedge clk) begin
        if (set_product) lines[host_address] <= host_line;
        fetched <= lines[line_number];
        line <= fetched;  // a block memory's output comes late in the cycle
    end

    always_ff @(posedge clk) begin
        if (tick == DIVISION || tick == EXTEND_BACK - 1'b1) extending <= 1'b1;
        if (tick == DIVISION + TICK_BITS'(CHANNELS) || tick == CORRECTION - 1'b1) extending <= 1'b0;
        if (extending) table_address <= table_address + 1'b1;
        if (tick == FIRST_PRODUCT) {extending, table_address} <= {1'b0, EXTENSIONS};
    end

    always_ff @(posedge clk) begin
        tick <= tick + 1'b1;
        done <= 1'b0;
        case (state)
            IDLE: begin
                {tick, line_number, has_previous} <= '0;
                if (start) state <= ENTER;
            end
            ENTER: begin
                if (tick == TICK_BITS'(STAGES)) begin
                    tick  <= '0;
                    state <= MULTIPLY;
                end
            end
            MULTIPLY: begin
                if (tick == LAST_TICK - TICK_BITS'(2) && !last) line_number <= line_number + 1'b1;
                if (tick == LAST_TICK) begin
                    tick <= '0;
                    {has_previous, previous} <= {1'b1, to};
                    if (last) state <= LEAVE;
                end
            end
            LEAVE: begin
                if (tick == TICK_BITS'(2)) begin  // the comparison is ready a cycle from now
                    done  <= 1'b1;
                    state <= IDLE;
                end
            end
        endcase

        if (rst) begin
            state <= IDLE;
            done  <= 1'b0;
        end
    end
endmodule
