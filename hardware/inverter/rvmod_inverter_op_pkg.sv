// What a controller tells all the rowers in one cycle.
package rvmod_inverter_op_pkg;
    // An operation's result can be an operand this many cycles later, and only in that cycle.
    localparam int STAGES = 6;

    typedef enum logic [1:0] {
        FROM_MEMORY,
        FROM_RESULT,
        FROM_RING,
        FROM_COX
    } source_e;

    // All zeros is 0 x 0, with no other effect.
    typedef struct packed {
        // The operation that enters the pipeline: left x right, or that plus the result before it.
        source_e left_source;
        logic [8:0] left_address;
        logic right_is_result;
        logic [8:0] right_address;
        logic second_base;
        logic accumulate;
        // Where the result goes that is leaving the pipeline.
        logic to_memory;
        logic [8:0] result_address;
        logic to_cox;
        logic to_ring;
    } op_t;

    // One step of plus-minus: V becomes (V + U, V - U or V) / 2^halvings, and U may take the old V.
    typedef struct packed {
        logic combine;
        logic subtract;
        logic [2:0] halvings;
        logic swap;
    } step_t;
endpackage
