#define BACKEND rvmod_rns_scalar
#define NAME "scalar"
#define RVMOD_WORD_BITS 63
#define RVMOD_SUMS "tuned/whole-rows.h"
#include "scalar.h"
