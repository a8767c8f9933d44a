/* The three-register form, with macmod for each product of a sum. */
#define WORD_FUSED
#include "three-register.h"
