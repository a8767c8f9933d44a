/* Dependent loads around a random cycle of lines that lives in DRAM. */
#define LINES 16384
#define STEPS 8000
#include "pointer_chase.h"
