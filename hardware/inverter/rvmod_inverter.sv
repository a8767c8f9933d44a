// A cox-rower that inverts modulo an odd P in a residue number system, by the plus-minus method
// or by Fermat's. docs/inverter.md describes it.
//
// Each beat on the input port sets one word or starts a run, as rvmod_inverter_map_pkg lists.
// Constants last from run to run; the operand is set before each. The output port then gives the
// inverse as CHANNELS residues, from channel 0. With `no_inverse` set, they mean nothing.
module rvmod_inverter #(
    parameter int CHANNELS = 12,
    parameter int WIDTH = 17,  // of a word: at least 17
    parameter int OFFSET_BITS = 8,  // of c, in the moduli 2^WIDTH - c
    parameter int HALVINGS = 4,  // the most in a step of plus-minus; 2 gives the paper's steps
    localparam int PRODUCTS = CHANNELS * WIDTH * 5 / 4 + 32,  // room for Fermat's longest program
    localparam int CHANNEL_BITS = $clog2(CHANNELS),
    localparam int PORT_ADDRESS_BITS = $clog2(PRODUCTS)
) (
    input logic clk,
    input logic rst,

    input  logic                         in_valid,
    output logic                         in_ready,
    input  logic [                  2:0] in_action,
    input  logic [     CHANNEL_BITS-1:0] in_channel,
    input  logic [PORT_ADDRESS_BITS-1:0] in_address,
    input  logic [            WIDTH-1:0] in_word,

    output logic             out_valid,
    input  logic             out_ready,
    output logic [WIDTH-1:0] result,
    output logic             no_inverse
);
    import rvmod_inverter_map_pkg::*;
    import rvmod_inverter_op_pkg::*;

    localparam int PLUS_MINUS_WORDS = 32'(MULTIPLES) + 2 ** HALVINGS;
    localparam int FERMAT_WORDS = 32'(EXTENSIONS) + 2 * CHANNELS;
    localparam int WORDS = PLUS_MINUS_WORDS > FERMAT_WORDS ? PLUS_MINUS_WORDS : FERMAT_WORDS;
    localparam int ADDRESS_BITS = $clog2(WORDS);
    localparam int QUOTIENT_BITS = $clog2(CHANNELS + 1);
    localparam int TOP_BITS = CHANNEL_BITS + COX_GUARD_BITS;
    localparam int RESIDUE_BITS = 2 * HALVINGS;

    if (CHANNELS < FEWEST_CHANNELS || CHANNELS > MOST_CHANNELS) begin : g_bad_channels
        $error("CHANNELS must be from %0d to %0d", FEWEST_CHANNELS, MOST_CHANNELS);
    end
    if (HALVINGS < 2 || HALVINGS > MOST_HALVINGS) begin : g_bad_halvings
        $error("HALVINGS must be from 2 to %0d", MOST_HALVINGS);
    end

    op_t op, plus_minus_op, fermat_op;
    logic accepted, has_beat, delivered, running;
    logic [2:0] action;
    logic [CHANNEL_BITS-1:0] channel;
    logic [PORT_ADDRESS_BITS-1:0] address;
    logic [WIDTH-1:0] word;
    logic plus_minus_done, plus_minus_failed, fermat_done, fermat_failed;
    logic [CHANNEL_BITS-1:0] words_delivered;
    logic [TOP_BITS-1:0] digit_tops[CHANNELS];
    logic [RESIDUE_BITS-1:0] digit_lows[CHANNELS];
    logic [WIDTH-1:0] results[CHANNELS], rings[CHANNELS];
    logic [CHANNELS-1:0] equals_left, equals_right;
    logic [QUOTIENT_BITS-1:0] quotient;
    logic [RESIDUE_BITS-1:0] residue;

    assign in_ready  = !running && !out_valid;
    assign accepted  = in_valid && in_ready;
    assign delivered = out_valid && out_ready;
    assign result    = rings[CHANNELS-1];  // the link that takes channel 0's result

    always_ff @(posedge clk) begin
        {has_beat, action, channel, address, word} <=
            {accepted, in_action, in_channel, in_address, in_word};
        op <= plus_minus_op | fermat_op;  // an idle controller gives zeros

        if (accepted && in_action >= RUN_PLUS_MINUS) running <= 1'b1;
        if (plus_minus_done || fermat_done) begin
            running <= 1'b0;
            out_valid <= 1'b1;
            no_inverse <= plus_minus_done ? plus_minus_failed : fermat_failed;
            words_delivered <= '0;
        end
        if (delivered) begin
            words_delivered <= words_delivered + 1'b1;
            if (words_delivered == CHANNEL_BITS'(CHANNELS - 1)) out_valid <= 1'b0;
        end

        if (rst) {has_beat, op, running, out_valid} <= '0;
    end

    for (genvar i = 0; i < CHANNELS; i++) begin : g_channel
        rvmod_rower #(
            .WIDTH(WIDTH),
            .OFFSET_BITS(OFFSET_BITS),
            .ADDRESS_BITS(ADDRESS_BITS),
            .QUOTIENT_BITS(QUOTIENT_BITS)
        ) rower (
            .clk,
            .op,
            .quotient,
            .result(results[i]),
            .host_writes(has_beat && channel == CHANNEL_BITS'(i)),
            .host_action(action),
            .host_address(address[ADDRESS_BITS-1:0]),
            .host_word(word),
            .turn_ring(delivered || op.left_source == FROM_RING),
            .neighbour_result(results[(i+1)%CHANNELS]),
            .neighbour_ring(rings[(i+1)%CHANNELS]),
            .ring(rings[i]),
            .equals_left(equals_left[i]),
            .equals_right(equals_right[i])
        );
        assign digit_tops[i] = results[i][WIDTH-1-:TOP_BITS];
        assign digit_lows[i] = results[i][RESIDUE_BITS-1:0];
    end

    rvmod_cox #(
        .CHANNELS(CHANNELS),
        .TOP_BITS(TOP_BITS),
        .RESIDUE_BITS(RESIDUE_BITS)
    ) cox (
        .clk,
        .set_weight(has_beat && action == SET_WEIGHT),
        .host_channel(channel),
        .host_weight(word[RESIDUE_BITS-1:0]),
        .sample(op.to_cox),
        .digit_tops,
        .digit_lows,
        .quotient,
        .residue
    );

    rvmod_plus_minus #(
        .RANGE_BITS(CHANNELS * WIDTH),
        .HALVINGS  (HALVINGS)
    ) plus_minus (
        .clk,
        .rst,
        .set_carry(has_beat && action == SET_CARRY),
        .host_address(address[HALVINGS-1:0]),
        .host_carry(word[HALVINGS-1:0]),
        .start(has_beat && action == RUN_PLUS_MINUS),
        .done(plus_minus_done),
        .no_inverse(plus_minus_failed),
        .next_op(plus_minus_op),
        .residue,
        .equals_left(&equals_left),
        .equals_right(&equals_right)
    );

    rvmod_fermat #(
        .CHANNELS(CHANNELS),
        .PRODUCTS(PRODUCTS)
    ) fermat (
        .clk,
        .rst,
        .set_product(has_beat && action == SET_PRODUCT),
        .host_address(address),
        .host_line(word[3*VALUE_BITS:0]),
        .start(has_beat && action == RUN_FERMAT),
        .done(fermat_done),
        .no_inverse(fermat_failed),
        .next_op(fermat_op),
        .equals_left(&equals_left)
    );
endmodule
