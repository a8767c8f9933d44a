/* For a CPU with a carry flag and few registers: the full table, with one reduction a row. */
#include "lazy-dot.h"
/* The order matters. */
#include "../rows.h"
