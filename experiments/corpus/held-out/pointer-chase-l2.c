/* Dependent loads around a random cycle of lines that lives in the L2. */
#define LINES 2048
#define STEPS 20000
#include "pointer_chase.h"
