// Reads the digits x_i of a number X, where sum(x_i / m_i) = quotient + X / M.
//
// `quotient` is that sum rounded, from the digits' top bits (Kawamura's estimate). The host keeps
// X / M small enough for it to be exact. X may be negative, so values need no bias.
// `residue` is X / M modulo 2^RESIDUE_BITS, which is sum(x_i / m_i) - quotient in that ring. With
// two bits and moduli that are 1 modulo 4, it is Bigou and Tisserand's X mod 4.
//
// They are ready two and three cycles after `sample`, and stay until the next one's replace them.
module rvmod_cox #(
    parameter int CHANNELS = 12,
    parameter int TOP_BITS = 6,
    parameter int RESIDUE_BITS = 8,
    localparam int CHANNEL_BITS = $clog2(CHANNELS),
    localparam int QUOTIENT_BITS = $clog2(CHANNELS + 1)
) (
    input logic clk,

    input logic                    set_weight,
    input logic [CHANNEL_BITS-1:0] host_channel,
    input logic [RESIDUE_BITS-1:0] host_weight,

    input logic sample,
    input logic [TOP_BITS-1:0] digit_tops[CHANNELS],
    input logic [RESIDUE_BITS-1:0] digit_lows[CHANNELS],
    output logic [QUOTIENT_BITS-1:0] quotient,
    output logic [RESIDUE_BITS-1:0] residue
);
    localparam int SUM_BITS = QUOTIENT_BITS + TOP_BITS;

    logic [TOP_BITS-1:0] tops[CHANNELS];
    logic [RESIDUE_BITS-1:0] terms[CHANNELS];
    logic [SUM_BITS-1:0] top_sum;
    logic [RESIDUE_BITS-1:0] term_sum, term_total;

    for (genvar i = 0; i < CHANNELS; i++) begin : g_channel
        logic [RESIDUE_BITS-1:0] weight;

        always_ff @(posedge clk) begin
            if (set_weight && host_channel == CHANNEL_BITS'(i)) weight <= host_weight;
            if (sample) begin
                tops[i]  <= digit_tops[i];
                terms[i] <= digit_lows[i] * weight;
            end
        end
    end

    always_comb begin
        top_sum  = SUM_BITS'(1 << (TOP_BITS - 1));
        term_sum = '0;
        for (int i = 0; i < CHANNELS; i++) begin
            top_sum += SUM_BITS'(tops[i]);
            term_sum += terms[i];
        end
    end

    always_ff @(posedge clk) begin
        quotient <= top_sum[SUM_BITS-1:TOP_BITS];
        term_total <= term_sum;
        residue <= term_total - RESIDUE_BITS'(quotient);
    end
endmodule
