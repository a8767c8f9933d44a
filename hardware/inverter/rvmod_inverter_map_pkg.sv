// What the host and the circuit agree on. rvmod's host reads these numbers from this file, so
// each one is a plain decimal.
package rvmod_inverter_map_pkg;
    // What a beat on the input port does.
    localparam logic [2:0] SET_WORD = 0;  // of a rower's memory
    localparam logic [2:0] SET_FIRST_OFFSET = 1;  // c, where the rower's modulus is 2^WIDTH - c
    localparam logic [2:0] SET_SECOND_OFFSET = 2;  // the same in Fermat's second base
    localparam logic [2:0] SET_WEIGHT = 3;  // 1 / m modulo 4^HALVINGS, for the cox
    localparam logic [2:0] SET_CARRY = 4;  // an entry of rvmod_plus_minus's table
    localparam logic [2:0] SET_PRODUCT = 5;  // a line of Fermat's program
    localparam logic [2:0] RUN_PLUS_MINUS = 6;
    localparam logic [2:0] RUN_FERMAT = 7;

    localparam int FEWEST_CHANNELS = 2;  // a base extension must outlast the cox
    localparam int MOST_CHANNELS = 128;
    localparam int MOST_HALVINGS = 5;
    localparam int COX_GUARD_BITS = 2;  // so that truncation costs the cox's sum less than 1 / 4

    // A rower's memory holds the words of one method at a time. M is the product of the first
    // base, M_i = M / m_i, and the digit of X is X / M_i mod m_i. The second base has M' and M'_j.
    // A table's address has zeros in the bits of its index, except for EXTENSIONS.
    localparam logic [8:0] ZERO = 0;
    localparam logic [8:0] OPERAND = 6;  // its residue; for Fermat the second base's follows

    // Plus-minus
    localparam logic [8:0] ONE = 1;
    localparam logic [8:0] MODULUS = 2;
    localparam logic [8:0] COFACTOR = 3;  // M_i
    localparam logic [8:0] MINUS_COFACTOR = 4;
    localparam logic [8:0] DIGIT_OF_ONE = 5;
    localparam logic [8:0] DIGIT_OF_MINUS_ONE = 7;
    localparam logic [8:0] DIGIT_OF_MODULUS = 8;
    localparam logic [8:0] U3 = 9;
    localparam logic [8:0] U1 = 10;
    localparam logic [8:0] SCALES = 16;  // 2^-r, for r up to HALVINGS
    localparam logic [8:0] MINUS_SCALES = 24;
    localparam logic [8:0] MULTIPLES = 32;  // digits of k P / 2^HALVINGS, one for each remainder

    // Fermat
    localparam logic [8:0] SECOND_DIGIT_OF_ONE = 1;  // 1 / M'_j
    localparam logic [8:0] QUOTIENT_FACTOR = 2;  // -1 / (P M_i)
    localparam logic [8:0] PRODUCT_FACTOR = 3;  // M'_j / M
    localparam logic [8:0] MINUS_SECOND_RANGE = 4;  // -M'
    // The program's value k is the words 2 k and 2 k + 1. Values lie from OPERAND up to here: there
    // are eleven, so that 18 channels fit 64 words.
    localparam logic [8:0] EXTENSIONS = 28;  // CHANNELS words for each of the two base extensions
    localparam int VALUE_BITS = 4;  // a line of the program is {last, to, left, right}
endpackage
